# The real model servers.
conda_install 'llama.cpp=*=cpu*' llama-server llama-quantize
conda_install 'ollama=*=cpu*' ollama
