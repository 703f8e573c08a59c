# The model providers' own SDKs, against whose types the tools' schemas are tested.
export PROVIDERS_VENV="$TOOLS/providers"
install_into "$PROVIDERS_VENV" anthropic==2.25.0 google-genai==3.12.0 openai==3.76.1
