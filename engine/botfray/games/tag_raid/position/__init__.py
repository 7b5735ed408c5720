"""What a match in progress consists of. The rules that change it are in `rules`."""
