"""Studies of χ² tests on multinomial tables."""
