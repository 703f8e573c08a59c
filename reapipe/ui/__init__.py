"""An application's web interface, as a recording shows it: its pages, scripts, styles, fonts and images."""
