//! Seeds hashed from names, so that adding a method, data set or repeat moves no other result.

use std::fmt::Display;

use rand::SeedableRng;

/// The random number generator that every method draws from.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The seed of one stage of an experiment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the stage called `name` within this one.
    pub fn child(self, name: impl Display) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64_with_seed(name.to_string().as_bytes(), self.0))
    }

    /// A generator that starts from this seed.
    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }
}
