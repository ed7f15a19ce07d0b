# A Python tool. Install it with: agent tool install word_count.yaml
name: word_count
description: Count the words of a text, and list the most frequent ones.
parameters:
  type: object
  properties:
    text: {type: string}
    top: {type: integer, minimum: 0, default: 3, description: How many frequent words to list}
  required: [text]
command: [python3, word_count.py]
read_only: true
