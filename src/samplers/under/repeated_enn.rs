use super::{
    editing::{Editing, Survivors},
    prelude::*,
};

crate::method! {
    name: "repeated_enn", cite: "Tomek 1976",
    /// Repeats `enn` until it removes nothing, or a class vanishes or falls below the minority's size.
    pub(crate) struct RepeatedEnn with editing: Editing {
        /// The most passes.
        max_iter: usize = 100 => at_least(1);
    }
}

impl Resampler for RepeatedEnn {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let mut survivors = Survivors::new(train, &self.editing, 5, context.deadline())?;
        for _ in 0..self.max_iter {
            if !survivors.edit(self.editing.k, context.deadline())? || survivors.has_gone_too_far(false) {
                break;
            }
        }
        survivors.finish(context)
    }
}
