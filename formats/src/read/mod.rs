//! Readers: the permutations in a file, as requests.
