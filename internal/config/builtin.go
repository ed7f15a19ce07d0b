package config

// Weather holds the settings of the weather tools.
type Weather struct{}

// Search holds the settings of web_search.
type Search struct{}

// Fetch holds the settings of fetch_page.
type Fetch struct{}
