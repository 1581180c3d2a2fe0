"""The `liu2019` and `encoder` methods, with their training."""
