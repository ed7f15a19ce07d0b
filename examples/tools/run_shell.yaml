# Lets the model run any command as you, outside the sandbox. Keep it out of
# tools.allow and --allow, so that you read each command before it runs.
name: run_shell
description: Run a shell command in the user's working folder, and return its output.
parameters:
  type: object
  properties:
    command: {type: string, description: A POSIX shell command that needs no input}
  required: [command]
timeout: 2m
command:
  - python3
  - -c
  - |
    import json, os, subprocess, sys
    command = json.load(sys.stdin)["command"]
    status = subprocess.call(command, shell=True, cwd=os.environ["AGENT_CWD"],
                             stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    if status:
        print(f"[exit status {status}]")
