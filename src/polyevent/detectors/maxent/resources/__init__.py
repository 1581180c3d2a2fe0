"""What `wei2017` looks words up in."""
