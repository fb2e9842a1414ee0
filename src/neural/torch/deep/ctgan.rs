//! CTGAN (Xu et al. 2019): a packed Wasserstein GAN whose generator is asked for one category at a time.

use rand::{Rng as _, distributions::WeightedIndex, seq::SliceRandom};
use tch::Tensor;

use super::{
    super::{
        config::StackConfig,
        model::{FinalWeights, Loss, StackedModel},
        weights::Descent,
    },
    Draws,
    columns::Columns,
    gan::critic_loss,
    mlp::{Mlp, Shape, descend},
    recorded, row_mean,
};
use crate::{
    neural::{arrays::TrainingSet, parameters::GanSizes},
    numeric::Rng,
};

const DESCENT: Descent = Descent { beta2: 0.9, decay: 1e-6, anneals: false };

/// One model's training-by-sampling (Section 4.3).
pub(super) struct Conditions {
    rng: Rng,
    /// For each nominal column, its first slot and its categories' chances.
    columns: Vec<(usize, WeightedIndex<f64>)>,
    /// For each slot, the stack's rows that have its category.
    members: Vec<Vec<i64>>,
}

impl Conditions {
    pub(super) fn new(set: &TrainingSet, first_row: usize) -> Self {
        let (mut columns, mut members) = (Vec::new(), Vec::<Vec<i64>>::new());
        for group in set.heads.ranges().skip(set.heads.numbers) {
            let first_slot = members.len();
            for column in group {
                let values = set.classes[0].column(column).into_iter().zip(first_row as i64..);
                members.push(values.filter(|(value, _)| **value == 1.0).map(|(_, row)| row).collect());
            }
            let chances = WeightedIndex::new(members[first_slot..].iter().map(|rows| (rows.len() as f64).ln_1p()));
            columns.extend(chances.map(|chances| (first_slot, chances)));
        }
        Self { rng: set.seed.child("conditions").rng(), columns, members }
    }

    /// A column uniformly, and one of its categories by the logarithm of its count.
    pub(super) fn slot(&mut self) -> i64 {
        let (first_slot, chances) = self.columns.choose(&mut self.rng).expect("the class is a nominal column");
        (first_slot + self.rng.sample(chances)) as i64
    }
}

pub(super) struct Ctgan {
    generator: Mlp,
    critic: Mlp,
    conditions: Vec<Conditions>,
    columns: Columns,
    /// The groups that are not modes.
    nominal: Columns,
    sizes: GanSizes,
    slots: usize,
    batch: usize,
    pack: usize,
    penalty: f64,
}

impl Ctgan {
    pub(super) fn new(
        sizes: &GanSizes,
        pack: usize,
        penalty: f64,
        stack: &[&TrainingSet],
        config: &StackConfig,
    ) -> Self {
        let (mut conditions, mut first_row) = (Vec::new(), 0);
        for set in stack {
            conditions.push(Conditions::new(set, first_row));
            first_row += set.classes[0].nrows();
        }
        let slots = conditions[0].members.len();
        let columns = Columns::new(&config.heads);
        let groups = columns.groups[config.heads.numbers..].to_vec();
        let (g_layers, d_layers) = (sizes.generator(), sizes.discriminator());
        let generator = Shape { keeps_inputs: true, ..Shape::plain(sizes.noise_dim + slots, &g_layers, config.width) };
        Self {
            generator: Mlp::new("generator", generator, DESCENT, config),
            critic: Mlp::new("critic", Shape::plain(pack * (config.width + slots), &d_layers, 1), DESCENT, config),
            conditions,
            columns,
            nominal: Columns { numbers: (config.width - slots) as i64, groups },
            sizes: sizes.clone(),
            slots,
            batch: config.schedule.batch.next_multiple_of(pack),
            pack,
            penalty,
        }
    }

    fn draw_slots(&mut self) -> Vec<i64> {
        let mut slots = Vec::new();
        for conditions in &mut self.conditions {
            slots.extend((0..self.batch).map(|_| conditions.slot()));
        }
        slots
    }

    /// Packs of real rows that have the categories in `slots`, in another order.
    fn real(&mut self, mut slots: Vec<i64>, draws: &Draws) -> Tensor {
        let mut positions = Vec::new();
        for (Conditions { rng, members, .. }, slots) in self.conditions.iter_mut().zip(slots.chunks_mut(self.batch)) {
            slots.shuffle(rng);
            positions.extend(slots.iter().filter_map(|&slot| members[slot as usize].choose(rng)));
        }
        self.packed(&draws.rows_at(&positions), &draws.one_hot(&slots, self.slots))
    }

    /// The generator's raw output, and packs of its rows.
    fn fake(&self, condition: &Tensor, draws: &mut Draws) -> (Tensor, Tensor) {
        let noise = draws.normal(self.batch as i64, self.sizes.noise_dim as i64);
        let output = self.generator.forward(&Tensor::cat(&[&noise, condition], 2), draws);
        let packs = self.packed(&self.columns.fake_rows(&output, true, draws), condition);
        (output, packs)
    }

    fn packed(&self, rows: &Tensor, condition: &Tensor) -> Tensor {
        Tensor::cat(&[rows, condition], 2).reshape([rows.size()[0], (self.batch / self.pack) as i64, -1])
    }
}

impl StackedModel<Draws> for Ctgan {
    fn loss_names(&self) -> &'static [&'static str] {
        &["discriminator", "generator"]
    }

    fn step(&mut self, draws: &mut Draws) -> Vec<Loss> {
        let mut discriminator_loss = Tensor::new();
        for _ in 0..self.sizes.d_steps {
            let slots = self.draw_slots();
            let (_, fake) = tch::no_grad(|| self.fake(&draws.one_hot(&slots, self.slots), draws));
            let real = self.real(slots, draws);
            discriminator_loss = critic_loss(&self.critic, &real, &fake, self.penalty, draws);
            descend(&discriminator_loss, &mut [&mut self.critic.parameters]);
        }

        let condition = draws.one_hot(&self.draw_slots(), self.slots);
        let (output, fake) = self.fake(&condition, draws);
        let disobedience = self.nominal.cross_entropy(&self.nominal.split(&output).1, &condition);
        let generator_loss = disobedience - row_mean(&self.critic.forward(&fake, draws));
        descend(&generator_loss, &mut [&mut self.generator.parameters]);
        recorded([discriminator_loss, generator_loss])
    }

    fn finish(&mut self) -> Vec<FinalWeights> {
        self.generator.finish()
    }
}
