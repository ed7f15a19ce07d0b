# A real Ollama, for the test of finding it with no config.
conda_install 'ollama=*=cpu*' ollama
