"""Turn SmolLM3's safetensors into an unquantised GGUF: convert.py FOLDER OUTPUT"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

BFloat16 = NDArray[np.uint16]  # numpy has no such type, so the bits pass through


def read_tensors(file: Path) -> Iterator[tuple[str, BFloat16]]:
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            begin, end = entry["data_offsets"]
            yield name, data[start + begin : start + end].view(np.uint16).reshape(entry["shape"])


def interleave(weights: BFloat16, heads: int) -> BFloat16:
    """llama.cpp rotates neighbouring rows of a head, where the source rotates its halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_weights(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        for name, weights in read_tensors(file):
            if "q_proj" in name:
                weights = interleave(weights, config["num_attention_heads"])
            elif "k_proj" in name:
                weights = interleave(weights, config["num_key_value_heads"])
            target = names[name.removesuffix(".weight")] + ".weight"
            if weights.ndim == 1:
                out.add_tensor(target, (weights.astype(np.uint32) << 16).view(np.float32))
            else:
                out.add_tensor(target, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)


def add_tokenizer(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {n: (text, gguf.TokenType.NORMAL) for text, n in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[n] for n in range(config["vocab_size"])))

    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("llama-bpe")
    out.add_token_list(texts)
    out.add_token_types(kinds)
    out.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    # The publisher's template leaves earlier tool calls out of the prompt.
    out.add_chat_template(Path(__file__).with_name("template.jinja").read_text())


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    out = gguf.GGUFWriter(output, "smollm3")
    out.add_name("SmolLM3-3B")
    add_weights(out, folder, config)
    add_tokenizer(out, folder, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
