"""What a Python bot is made of. `botfray` itself exports the parts that authors need."""
