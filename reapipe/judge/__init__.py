"""Play a recording through the engine, and say for each call whether the copy answers as the application did."""
