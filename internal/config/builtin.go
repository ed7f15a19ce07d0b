package config

// Weather holds the settings of the weather tools.
type Weather struct {
	Units    string `yaml:"units,omitempty" jsonschema:"enum=metric,enum=imperial" jsonschema_description:"The units, where a call names none"`
	Language string `yaml:"language,omitempty" jsonschema:"enum=en,enum=zh" jsonschema_description:"The language of conditions and weekdays"`
	APIKey   string `yaml:"api_key,omitempty" jsonschema_description:"A key for Open-Meteo's paid hosts"`
	URL      string `yaml:"url,omitempty" jsonschema_description:"The base URL of a self-hosted Open-Meteo"`
}

// Search holds the settings of web_search.
type Search struct {
	Backends []SearchBackend `yaml:"backends,omitempty" jsonschema_description:"Tried in order, in place of the keyless chain"`
	Contact  string          `yaml:"contact,omitempty" jsonschema_description:"An email address or URL to add to the User-Agent header"`
}

// A SearchBackend is one service that web_search may ask.
type SearchBackend struct {
	Type   string `yaml:"type" jsonschema:"enum=searxng,enum=brave,enum=tavily,enum=bocha,enum=parallel,enum=exa,enum=duckduckgo,enum=wikipedia" jsonschema_description:"The service"`
	URL    string `yaml:"url,omitempty" jsonschema_description:"Its base URL, which only searxng must have"`
	APIKey string `yaml:"api_key,omitempty" jsonschema_description:"Its key, by default from a variable such as BRAVE_API_KEY"`
}

// Fetch holds the settings of fetch_page.
type Fetch struct {
	AllowPrivate []string `yaml:"allow_private,omitempty" jsonschema_description:"Private hosts, addresses or ranges that may be fetched, such as wiki.internal, localhost:3000 or 10.0.0.0/8"`
}
