package config

// A Provider is a server that speaks OpenAI's format.
type Provider struct {
	BaseURL       string            `yaml:"base_url,omitempty"`
	APIKey        string            `yaml:"api_key,omitempty"`
	APIKeyCommand []string          `yaml:"api_key_command,omitempty"`
	Headers       map[string]string `yaml:"headers,omitempty"`
	ExtraBody     map[string]any    `yaml:"extra_body,omitempty"`
	Models        map[string]Model  `yaml:"models,omitempty"`
}

// A Model is what is known of one of a provider's models.
type Model struct {
	Context int    `yaml:"context,omitempty"`
	Price   *Price `yaml:"price,omitempty"`
}

// A Price is for a million tokens.
type Price struct {
	Input    float64 `yaml:"input" json:"input"`
	Output   float64 `yaml:"output" json:"output"`
	Currency string  `yaml:"currency,omitempty" json:"currency,omitempty"`
}
