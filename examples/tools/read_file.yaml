# Lets the model read any file that you can. Keep it out of tools.allow and
# --allow, so that you see each path before it is read.
name: read_file
description: Read a text file on the user's machine.
parameters:
  type: object
  properties:
    path: {type: string, description: "Absolute, or from the user's working folder"}
    line: {type: integer, minimum: 1, default: 1, description: The first line to read}
  required: [path]
read_only: true
command:
  - python3
  - -c
  - |
    import itertools, json, os, sys
    args = json.load(sys.stdin)
    path = os.path.join(os.environ["AGENT_CWD"], os.path.expanduser(args["path"]))
    try:
        with open(path, encoding="utf-8-sig") as file:
            lines = itertools.islice(file, args["line"] - 1, None)
            sys.stdout.writelines(itertools.islice(lines, 500))
            if next(lines, None):
                print(f"[More follows, from line {args['line'] + 500}.]")
    except (OSError, UnicodeError) as error:
        sys.exit(str(error))
