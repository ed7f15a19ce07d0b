"""Reads the arguments as JSON on stdin, and prints the result."""

import json
import re
import sys
from collections import Counter


def count(text: str, top: int) -> dict[str, int | dict[str, int]]:
    words = re.findall(r"\w+", text.lower())
    if not words:
        sys.exit("the text has no words")  # goes to stderr, and from there to the model
    return {"words": len(words), "frequent": dict(Counter(words).most_common(top))}


if __name__ == "__main__":
    print(json.dumps(count(**json.load(sys.stdin)), ensure_ascii=False))
