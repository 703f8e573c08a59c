"""The names that an earlier build gave, and how this build's tools and tables come by them."""
