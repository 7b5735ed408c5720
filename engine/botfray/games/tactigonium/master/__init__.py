"""The `master` house bot: beliefs about face-down cards, and an alpha-beta search over them."""
