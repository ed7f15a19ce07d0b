identity: {name: library}
credentials_for_provider:
  api_key: {type: secret-input, required: true}
  region: {type: text-input, default: eu}
tools: [tools/find.yaml, tools/scan.yaml, ../outside.yaml]
