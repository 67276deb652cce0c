"""What feeds the draw list. Each module gives the Items of one kind of section."""
