use rand::{Rng as _, seq::SliceRandom};

use super::prelude::*;

crate::method! {
    name: "rus", cite: "",
    /// Keeps a random draw of each larger class.
    pub(crate) struct Rus {
        /// Whether a row can be drawn twice.
        replacement: bool = false;
    }
}

impl UnderSampler for Rus {
    fn shrink(&self, train: &Training, sizes: &[usize], context: &mut Context) -> Result<Training> {
        class_by_class(train, sizes, |class, size| {
            let members = train.members(class);
            let rng = &mut context.rng;
            if self.replacement {
                Ok((0..size).map(|_| members[rng.gen_range(0..members.len())]).collect())
            } else {
                Ok(members.choose_multiple(rng, size).copied().collect())
            }
        })
    }
}
