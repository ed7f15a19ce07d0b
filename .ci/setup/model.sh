# A real model for the tests: SmolLM3-3B, converted to a 1.8 GiB GGUF. The first
# run downloads 6 GiB and takes some minutes.
conda_install 'llama.cpp=*=cpu*' llama-server llama-quantize

E2E_MODEL=$TOOLS/model-$(cat .ci/model/* | sha256sum | cut -c 1-12)/SmolLM3-3B-Q4_K_M.gguf
export E2E_MODEL
if [ ! -f "$E2E_MODEL" ]; then
	work=$TOOLS/conversion
	python3 -m venv "$work"
	"$work/bin/pip" install -q gguf==0.19.0 huggingface_hub
	"$work/bin/hf" download HuggingFaceTB/SmolLM3-3B --local-dir "$work/source"
	"$work/bin/python" .ci/model/convert.py "$work/source" "$work/whole.gguf"
	llama-quantize "$work/whole.gguf" "$work/small.gguf" Q4_K_M >"$work/log" 2>&1 || { tail "$work/log"; false; }
	rm -rf "$TOOLS"/model-*
	mkdir "$(dirname "$E2E_MODEL")"
	mv "$work/small.gguf" "$E2E_MODEL"
	rm -rf "$work"
fi
