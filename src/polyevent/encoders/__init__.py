"""Hugging Face models: getting them, and running an encoder quickly."""

import os

# Set here, since Hugging Face's libraries read them on import.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or Transformers asks the hub to convert old checkpoints
