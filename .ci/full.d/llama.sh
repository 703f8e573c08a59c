# A real model server for `reapipe eval`: llama.cpp on the CPU, with a small model in its format.
export LLAMA_CPP="$TOOLS/llama.cpp"
if [ ! -x "$LLAMA_CPP/bin/llama-server" ]; then
    micromamba create --yes --quiet --prefix "$LLAMA_CPP" --channel conda-forge 'llama.cpp=9222=cpu_*'
fi
if [ ! -f "$LLAMA_CPP/model.gguf" ]; then
    python3 -m venv "$TOOLS/gguf"
    "$TOOLS/gguf/bin/pip" install --quiet gguf==0.19.0 huggingface-hub==2.8.0 ml-dtypes safetensors
    "$TOOLS/gguf/bin/python" tests/training/evaluation/programs/to_gguf.py \
        HuggingFaceTB/SmolLM2-135M-Instruct "$LLAMA_CPP/model.partial"
    mv "$LLAMA_CPP/model.partial" "$LLAMA_CPP/model.gguf"
fi
