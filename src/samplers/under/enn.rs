use super::{
    editing::{Editing, Survivors},
    prelude::*,
};

crate::method! {
    name: "enn", cite: "Wilson 1972",
    /// Edited nearest neighbours: removes rows whose neighbours disagree with them.
    pub(crate) struct Enn with editing: Editing {}
}

impl Resampler for Enn {
    fn resample(&self, train: &Training, context: &mut Context) -> Result<Training> {
        let mut survivors = Survivors::new(train, &self.editing, 0, context.deadline())?;
        survivors.edit(self.editing.k, context.deadline())?;
        survivors.finish(context)
    }
}
