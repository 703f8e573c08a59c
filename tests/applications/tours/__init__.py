"""Tours: scripts that click through an application's web interface, on the application and on its copy alike."""
