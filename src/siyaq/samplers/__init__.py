"""The Markov chains of the topic models, and the loop that trains them."""
