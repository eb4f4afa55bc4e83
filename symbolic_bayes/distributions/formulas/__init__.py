"""What it takes to make a typed formula a class: its terms, its sign and its masses."""
