# A provider of your own. Try it with:
#
#   export MY_LLM_URL=https://llm.example.com/v1 MY_LLM_KEY=...
#   agent --config examples/provider-config/config.yaml provider test
#
# Only base_url is required. docs/providers.md lists every key.
model: my_llm/my-model
providers:
  my_llm:
    base_url: ${MY_LLM_URL}
    api_key: ${MY_LLM_KEY}
    headers: {X-Team: search}
    extra_body: {enable_thinking: false}
    models:
      my-model:
        context: 32768
        price: {input: 0.2, output: 0.8, currency: USD} # for a million tokens
        temperature: 0
