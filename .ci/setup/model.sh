# A real model for the tests: SmolLM3-3B, converted to a 3 GiB GGUF. The first run
# downloads 6 GiB. Q8_0 is the one quantisation that this llama.cpp build, which
# lacks AVX, runs at a fair speed.
conda_install 'llama.cpp=*=cpu*' llama-server llama-quantize

E2E_MODEL=$TOOLS/model-$(cat .ci/model/* | sha256sum | cut -c 1-12)/SmolLM3-3B-Q8_0.gguf
export E2E_MODEL
if [ ! -f "$E2E_MODEL" ]; then
	work=$TOOLS/conversion
	python3 -m venv "$work"
	"$work/bin/pip" install -q gguf==0.19.0 huggingface_hub
	"$work/bin/hf" download HuggingFaceTB/SmolLM3-3B --local-dir "$work/source"
	"$work/bin/python" .ci/model/convert.py "$work/source" "$work/whole.gguf"
	llama-quantize "$work/whole.gguf" "$work/small.gguf" Q8_0 >"$work/log" 2>&1 || { tail "$work/log"; false; }
	rm -rf "$TOOLS"/model-*
	mkdir "$(dirname "$E2E_MODEL")"
	mv "$work/small.gguf" "$E2E_MODEL"
	rm -rf "$work"
fi
