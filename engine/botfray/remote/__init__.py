"""`botfray connect`: keeps a bot on its owner's machine playing on a site."""
