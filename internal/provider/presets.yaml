# The presets, in the format of config.yaml and in the order in which they are
# tried. One without a key is a local server; NAME-cn is NAME in mainland China.
# Context sizes, features and prices are from models.dev (MIT licence), July 2026.
providers:
  openai:
    base_url: https://api.openai.com/v1
    api_key: ${OPENAI_API_KEY}
    default_model: gpt-5.4-mini
    models:
      gpt-5.4-mini: {context: 400000, features: [tools, vision, reasoning], price: {input: 0.75, output: 4.5}}
      gpt-5.4-nano: {context: 400000, features: [tools, vision, reasoning], price: {input: 0.2, output: 1.25}}
      gpt-5.4: {context: 1050000, features: [tools, vision, reasoning], price: {input: 2.5, output: 15}}
      gpt-5.5: {context: 1050000, features: [tools, vision, reasoning], price: {input: 5, output: 30}}
  azure:
    base_url: https://${AZURE_RESOURCE_NAME}.openai.azure.com/openai/v1
    api_key: ${AZURE_OPENAI_API_KEY}
  gemini:
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    api_key: ${GEMINI_API_KEY}
    default_model: gemini-3.5-flash
    models:
      gemini-3.5-flash: {context: 1048576, features: [tools, vision, reasoning], price: {input: 1.5, output: 9}}
      gemini-3.1-flash-lite: {context: 1048576, features: [tools, vision, reasoning], price: {input: 0.25, output: 1.5}}
      gemini-3.1-pro-preview: {context: 1048576, features: [tools, vision, reasoning], price: {input: 2, output: 12}}
  anthropic:
    base_url: https://api.anthropic.com/v1
    api_key: ${ANTHROPIC_API_KEY}
    default_model: claude-sonnet-5
    models:
      claude-sonnet-5: {context: 1000000, features: [tools, vision, reasoning], price: {input: 2, output: 10}}
      claude-haiku-4-5: {context: 200000, features: [tools, vision, reasoning], price: {input: 1, output: 5}}
      claude-opus-4-8: {context: 1000000, features: [tools, vision, reasoning], price: {input: 5, output: 25}}
  deepseek:
    base_url: https://api.deepseek.com
    api_key: ${DEEPSEEK_API_KEY}
    default_model: deepseek-v4-flash
    models:
      deepseek-v4-flash: {context: 1000000, features: [tools, reasoning], price: {input: 0.14, output: 0.28}}
      deepseek-v4-pro: {context: 1000000, features: [tools, reasoning], price: {input: 0.435, output: 0.87}}
  kimi:
    base_url: https://api.moonshot.ai/v1
    api_key: ${MOONSHOT_API_KEY}
    default_model: kimi-k2.6
    models:
      kimi-k2.6: {context: 262144, features: [tools, vision, reasoning], price: {input: 0.95, output: 4}}
      kimi-k2.7-code: {context: 262144, features: [tools, vision, reasoning], price: {input: 0.95, output: 4}}
  kimi-cn:
    base_url: https://api.moonshot.cn/v1
    api_key: ${MOONSHOT_API_KEY}
    default_model: kimi-k2.6
    models:
      kimi-k2.6: {context: 262144, features: [tools, vision, reasoning], price: {input: 0.95, output: 4}}
      kimi-k2.7-code: {context: 262144, features: [tools, vision, reasoning], price: {input: 0.95, output: 4}}
  glm:
    base_url: https://api.z.ai/api/paas/v4
    api_key: ${ZHIPU_API_KEY}
    default_model: glm-5.2
    models:
      glm-5.2: {context: 1000000, features: [tools, reasoning], price: {input: 1.4, output: 4.4}}
      glm-4.7: {context: 204800, features: [tools, reasoning], price: {input: 0.6, output: 2.2}}
      glm-4.7-flash: {context: 200000, features: [tools, reasoning], price: {input: 0, output: 0}}
  glm-cn:
    base_url: https://open.bigmodel.cn/api/paas/v4
    api_key: ${ZHIPU_API_KEY}
    default_model: glm-5.2
    models:
      glm-5.2: {context: 1000000, features: [tools, reasoning], price: {input: 1.4, output: 4.4}}
      glm-4.7: {context: 204800, features: [tools, reasoning], price: {input: 0.6, output: 2.2}}
      glm-4.7-flash: {context: 200000, features: [tools, reasoning], price: {input: 0, output: 0}}
  qwen:
    base_url: https://dashscope-intl.aliyuncs.com/compatible-mode/v1
    api_key: ${DASHSCOPE_API_KEY}
    default_model: qwen3.7-plus
    models:
      qwen3.7-plus: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.5, output: 3}}
      qwen3.7-max: {context: 1000000, features: [tools, reasoning], price: {input: 2.5, output: 7.5}}
      qwen3.6-flash: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.1875, output: 1.125}}
  qwen-cn:
    base_url: https://dashscope.aliyuncs.com/compatible-mode/v1
    api_key: ${DASHSCOPE_API_KEY}
    default_model: qwen3.7-plus
    models:
      qwen3.7-plus: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.5, output: 3}}
      qwen3.7-max: {context: 1000000, features: [tools, reasoning], price: {input: 2.5, output: 7.5}}
      qwen3.6-flash: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.1875, output: 1.125}}
  minimax:
    base_url: https://api.minimax.io/v1
    api_key: ${MINIMAX_API_KEY}
    default_model: MiniMax-M3
    models:
      MiniMax-M3: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.3, output: 1.2}}
      MiniMax-M2.7: {context: 204800, features: [tools, reasoning], price: {input: 0.3, output: 1.2}}
  minimax-cn:
    base_url: https://api.minimaxi.com/v1
    api_key: ${MINIMAX_API_KEY}
    default_model: MiniMax-M3
    models:
      MiniMax-M3: {context: 1000000, features: [tools, vision, reasoning], price: {input: 0.3, output: 1.2}}
      MiniMax-M2.7: {context: 204800, features: [tools, reasoning], price: {input: 0.3, output: 1.2}}
  openrouter:
    base_url: https://openrouter.ai/api/v1
    api_key: ${OPENROUTER_API_KEY}
    default_model: openai/gpt-5.4-mini
    models:
      openai/gpt-5.4-mini: {context: 400000, features: [tools, vision, reasoning], price: {input: 0.75, output: 4.5}}
      anthropic/claude-sonnet-5: {context: 1000000, features: [tools, vision, reasoning], price: {input: 2, output: 10}}
      deepseek/deepseek-v4-flash: {context: 1048575, features: [tools, reasoning], price: {input: 0.098, output: 0.196}}
      google/gemini-3.5-flash: {context: 1048576, features: [tools, vision, reasoning], price: {input: 1.5, output: 9}}
  groq:
    base_url: https://api.groq.com/openai/v1
    api_key: ${GROQ_API_KEY}
    default_model: openai/gpt-oss-120b
    models:
      openai/gpt-oss-120b: {context: 131072, features: [tools, reasoning], price: {input: 0.15, output: 0.6}}
      openai/gpt-oss-20b: {context: 131072, features: [tools, reasoning], price: {input: 0.075, output: 0.3}}
      llama-3.3-70b-versatile: {context: 131072, features: [tools], price: {input: 0.59, output: 0.79}}
  mistral:
    base_url: https://api.mistral.ai/v1
    api_key: ${MISTRAL_API_KEY}
    default_model: mistral-small-latest
    models:
      mistral-small-latest: {context: 256000, features: [tools, vision, reasoning], price: {input: 0.15, output: 0.6}}
      mistral-large-latest: {context: 262144, features: [tools, vision], price: {input: 0.5, output: 1.5}}
  xai:
    base_url: https://api.x.ai/v1
    api_key: ${XAI_API_KEY}
    default_model: grok-4.3
    models:
      grok-4.3: {context: 1000000, features: [tools, vision, reasoning], price: {input: 1.25, output: 2.5}}
  together:
    base_url: https://api.together.ai/v1
    api_key: ${TOGETHER_API_KEY}
    default_model: MiniMaxAI/MiniMax-M3
    models:
      MiniMaxAI/MiniMax-M3: {context: 524288, features: [tools, vision, reasoning], price: {input: 0.3, output: 1.2}}
      zai-org/GLM-5.2: {context: 262144, features: [tools, reasoning], price: {input: 1.4, output: 4.4}}
      deepseek-ai/DeepSeek-V4-Pro: {context: 512000, features: [tools, reasoning], price: {input: 1.74, output: 3.48}}
  siliconflow:
    base_url: https://api.siliconflow.com/v1
    api_key: ${SILICONFLOW_API_KEY}
    default_model: deepseek-ai/DeepSeek-V4-Flash
    models:
      deepseek-ai/DeepSeek-V4-Flash: {context: 1000000, features: [tools, reasoning], price: {input: 0.14, output: 0.28}}
      deepseek-ai/DeepSeek-V4-Pro: {context: 1000000, features: [tools, reasoning], price: {input: 1.74, output: 3.48}}
      zai-org/GLM-5.2: {context: 1049000, features: [tools, reasoning], price: {input: 1.4, output: 4.4}}
  siliconflow-cn:
    base_url: https://api.siliconflow.cn/v1
    api_key: ${SILICONFLOW_API_KEY}
    default_model: deepseek-ai/DeepSeek-V4-Flash
    models:
      deepseek-ai/DeepSeek-V4-Flash: {context: 1000000, features: [tools, reasoning], price: {input: 0.14, output: 0.28}}
      deepseek-ai/DeepSeek-V4-Pro: {context: 1049000, features: [tools, reasoning], price: {input: 1.74, output: 3.48}}
      zai-org/GLM-5.2: {context: 1049000, features: [tools, reasoning], price: {input: 1.4, output: 4.4}}
  ollama:
    base_url: ${OLLAMA_HOST:-http://localhost:11434/v1}
  llamacpp:
    base_url: ${LLAMACPP_BASE_URL:-http://localhost:8080/v1}
  vllm:
    base_url: ${VLLM_BASE_URL:-http://localhost:8000/v1}
  lmstudio:
    base_url: ${LMSTUDIO_BASE_URL:-http://localhost:1234/v1}
