"""What the wearer hears. The same code plays to a sound card and renders a sound track."""
