//! Evolution: a population in which the cheaper individuals have more offspring.
//!
//! Each generation keeps the best individual so far, and replaces the rest. A child has two parents,
//! drawn by roulette; it is a crossing of them, and then mutates. All chance comes from one seeded
//! generator and the budget counts individuals, so a run repeats exactly.

use fastrand::Rng;

/// What evolves.
pub trait Species {
    /// One candidate.
    type Individual: Clone;

    /// Any individual.
    fn random(&self, rng: &mut Rng) -> Self::Individual;

    /// A child with something of each parent.
    fn cross(&self, parents: [&Self::Individual; 2], rng: &mut Rng) -> Self::Individual;

    /// Changes `individual` a little.
    fn mutate(&self, individual: &mut Self::Individual, rng: &mut Rng);

    /// What is to be made small. A difference of 1 should be a small one that matters.
    fn cost(&self, individual: &Self::Individual) -> f64;
}

/// How an evolution runs and when it ends.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many individuals a generation has.
    pub population: usize,
    /// How many may be costed in all. The first generation always is.
    pub individuals: usize,
    /// A cost that is low enough.
    pub goal: f64,
    /// Starts the choices.
    pub seed: u64,
}

/// What an evolution ended with.
#[derive(Clone, Debug)]
pub struct Evolved<I> {
    /// The best individual.
    pub best: I,
    /// Its cost.
    pub cost: f64,
    /// How many individuals were costed.
    pub individuals: usize,
}

/// Evolves a population whose first generation is `founders` and, after them, random individuals.
pub fn evolve<S: Species>(
    species: &S,
    founders: Vec<S::Individual>,
    limits: Limits,
) -> Evolved<S::Individual> {
    let mut rng = Rng::with_seed(limits.seed);
    let costed = |individual| (species.cost(&individual), individual);
    let strangers = std::iter::repeat_with(|| species.random(&mut rng));
    let mut generation: Vec<_> =
        founders.into_iter().chain(strangers).take(limits.population).map(costed).collect();
    let mut individuals = generation.len();
    loop {
        // Among equals the last is kept, which is a child: the search drifts across level ground.
        let best = generation.iter().rev().min_by(|a, b| a.0.total_cmp(&b.0));
        let (cost, best) = best.expect("a population is not empty").clone();
        let births = (limits.population - 1).min(limits.individuals.saturating_sub(individuals));
        if births == 0 || cost <= limits.goal {
            return Evolved { best, cost, individuals };
        }
        let wheel = Wheel::new(generation.iter().map(|member| member.0 - cost));
        let children = (0..births).map(|_| {
            let parents = [(); 2].map(|()| &generation[wheel.spin(&mut rng)].1);
            let mut child = species.cross(parents, &mut rng);
            species.mutate(&mut child, &mut rng);
            costed(child)
        });
        generation = [(cost, best)].into_iter().chain(children).collect();
        individuals += births;
    }
}

/// A number below `limit`. It is the same on every host, which one drawn as a `usize` is not.
pub fn below(limit: usize, rng: &mut Rng) -> usize {
    rng.u32(..limit as u32) as usize
}

/// A roulette wheel: where the sector of each individual ends.
struct Wheel(Vec<f64>);

impl Wheel {
    /// The wheel for individuals that cost so much more than the best. Measuring from the best keeps
    /// selection as keen when all are close as when they are far apart.
    fn new(excesses: impl Iterator<Item = f64>) -> Wheel {
        let ends = excesses.scan(0.0, |end, excess| {
            *end += 1.0 / ((1.0 + excess) * (1.0 + excess));
            Some(*end)
        });
        Wheel(ends.collect())
    }

    fn spin(&self, rng: &mut Rng) -> usize {
        let last = self.0.len() - 1;
        let point = rng.f64() * self.0[last];
        self.0.partition_point(|&end| end <= point).min(last)
    }
}
