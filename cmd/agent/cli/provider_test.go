package cli

import "os"

func init() {
	// No script may find a server that happens to run on this machine. HTTP_PROXY is
	// the scripts' own server that has nothing.
	agent := scriptPrograms["agent"]
	scriptPrograms["agent"] = func() {
		for _, variable := range []string{"OLLAMA_HOST", "LLAMACPP_BASE_URL", "VLLM_BASE_URL", "LMSTUDIO_BASE_URL"} {
			if os.Getenv(variable) == "" {
				_ = os.Setenv(variable, os.Getenv("HTTP_PROXY"))
			}
		}
		agent()
	}
}
