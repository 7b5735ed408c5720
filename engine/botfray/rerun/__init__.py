"""`botfray replay rerun`: gives a local bot the messages that one seat got in a recorded match."""
