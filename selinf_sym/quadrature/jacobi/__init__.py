"""The nodes and weights of Jacobi's and Laguerre's rules on the unit range."""
