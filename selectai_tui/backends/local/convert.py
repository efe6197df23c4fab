"""Child process: turn SmolLM2's bf16 safetensors into an 8-bit GGUF file, without torch."""

from __future__ import annotations

import errno
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from selectai_tui.backends.local.children import follow_parent

_Q8 = gguf.GGMLQuantizationType.Q8_0


def convert(source: Path, target: Path) -> Iterator[tuple[int, int]]:
    """Yields how many tensors are done, and how many there are."""
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with (source / "model.safetensors").open("rb") as file:
        tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        tensors.pop("__metadata__", None)
        data_start = file.tell()
        for done, (name, tensor) in enumerate(tensors.items()):
            yield done, len(tensors)
            start, end = tensor["data_offsets"]
            file.seek(data_start + start)
            halves = np.frombuffer(file.read(end - start), "<u2")  # A bf16 is the top half of a float32.
            values = (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
            if heads := rotary_heads.get(name.split(".")[-2]):  # llama.cpp interleaves the rotary halves.
                values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            gguf_name = str(names.get_name(name, try_suffixes=(".weight",)))
            if values.ndim == 1:
                writer.add_tensor(gguf_name, values)
            else:
                writer.add_tensor(gguf_name, gguf.quantize(values, _Q8), raw_dtype=_Q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def _describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_add_bos_token(False)


def main() -> None:
    reports = follow_parent()
    try:
        for done, total in convert(Path(sys.argv[1]), Path(sys.argv[2])):
            print("progress", done, total, file=reports)
        print("done", file=reports)
    except OSError as error:  # numpy reports a short write without a number.
        print("oserror", error.errno or errno.ENOSPC, file=reports)
    except Exception as error:
        print("failed", repr(error), file=reports)
    os._exit(0)


if __name__ == "__main__":
    main()
