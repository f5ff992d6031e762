"""Every registered function beside each peer that has it. Run with `make bench`."""
