package config

// A Provider is a server that speaks OpenAI's format. One that has a preset's
// name starts from that preset.
type Provider struct {
	BaseURL       string            `yaml:"base_url,omitempty" jsonschema_description:"The address to which /chat/completions is added"`
	APIKey        string            `yaml:"api_key,omitempty" jsonschema_description:"The bearer token, best given as ${VARIABLE}"`
	APIKeyCommand []string          `yaml:"api_key_command,omitempty,flow" jsonschema_description:"A program and its arguments that print the key, such as [pass, show, my_llm]"`
	API           string            `yaml:"api,omitempty" jsonschema:"enum=chat,enum=responses" jsonschema_description:"The API to speak; chat completions by default"`
	Headers       map[string]string `yaml:"headers,omitempty" jsonschema_description:"Headers to add to every request"`
	ExtraBody     map[string]any    `yaml:"extra_body,omitempty" jsonschema_description:"Fields to add to every request's body"`
	Proxy         string            `yaml:"proxy,omitempty" jsonschema_description:"An http, https or socks5 proxy URL for this provider, or none to ignore HTTPS_PROXY"`
	CAFile        string            `yaml:"ca_file,omitempty" jsonschema_description:"A PEM file of certificate authorities to trust beside the system's"`
	DefaultModel  string            `yaml:"default_model,omitempty" jsonschema_description:"The model to use when only the provider is named"`
	Models        map[string]Model  `yaml:"models,omitempty" jsonschema_description:"Facts and settings by model name; a model need not be listed to be used"`
}

// A Model is what is known of one of a provider's models, and how to call it.
type Model struct {
	Context         int            `yaml:"context,omitempty" jsonschema_description:"The context window in tokens"`
	Features        []string       `yaml:"features,omitempty,flow" jsonschema_description:"What it can do, such as tools, vision and reasoning; shown by agent models"`
	Price           *Price         `yaml:"price,omitempty,flow" jsonschema_description:"The price of a million tokens"`
	API             string         `yaml:"api,omitempty" jsonschema:"enum=chat,enum=responses" jsonschema_description:"Overrides the provider's api"`
	Temperature     *float64       `yaml:"temperature,omitempty" jsonschema_description:"The sampling temperature, from 0 to 2"`
	TopP            *float64       `yaml:"top_p,omitempty" jsonschema_description:"The share of likely tokens to sample from, from 0 to 1"`
	MaxTokens       int            `yaml:"max_tokens,omitempty" jsonschema_description:"The most tokens in one reply"`
	ReasoningEffort string         `yaml:"reasoning_effort,omitempty" jsonschema_description:"How hard to think, such as none, low, medium or high"`
	ExtraBody       map[string]any `yaml:"extra_body,omitempty" jsonschema_description:"Fields to add to the provider's extra_body"`
}

// A Price is for a million tokens.
type Price struct {
	Input    float64 `yaml:"input" json:"input" jsonschema_description:"For a million tokens read"`
	Output   float64 `yaml:"output" json:"output" jsonschema_description:"For a million tokens written"`
	Currency string  `yaml:"currency,omitempty" json:"currency,omitempty" jsonschema_description:"An ISO code; USD by default"`
}
