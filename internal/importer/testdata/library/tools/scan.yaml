identity: {name: scan_page}
description: {llm: Read a scanned page.}
parameters:
  - {name: page, type: file, form: llm, required: true}
