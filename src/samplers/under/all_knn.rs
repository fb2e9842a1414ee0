use super::{
    editing::{Editing, Survivors},
    prelude::*,
};

crate::method! {
    name: "all_knn", cite: "Tomek 1976",
    /// Applies `enn` with 1, 2, … k neighbours, each time to the rows that are left.
    pub(crate) struct AllKnn with editing: Editing {
        /// Whether to go on after a class has fallen below the minority's size.
        allow_minority: bool = false;
    }
}

impl Resampler for AllKnn {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let mut survivors = Survivors::new(train, &self.editing, 2, context.deadline())?;
        for k in 1..=self.editing.k {
            survivors.edit(k, context.deadline())?;
            if survivors.has_gone_too_far(self.allow_minority) {
                break;
            }
        }
        survivors.finish(context)
    }
}
