//! Fitting the parts of a classifier side by side.

use rayon::prelude::*;

use crate::{Result, method::Context};

/// The most members that an ensemble may have.
pub(super) const MAX_MEMBERS: i32 = 100_000;

/// Fits `count` members in parallel, each with random numbers of its own.
pub(super) fn members<T: Send>(
    count: usize,
    context: &mut Context,
    fit: impl Fn(usize, &mut Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let fit = |member: usize| {
        context.deadline().check()?;
        let mut own = context.child(member);
        Ok((fit(member, &mut own)?, own))
    };
    let fitted: Vec<(T, Context)> = (0..count).into_par_iter().map(fit).collect::<Result<_>>()?;
    for (_, own) in &fitted {
        context.absorb(own);
    }
    Ok(fitted.into_iter().map(|(member, _)| member).collect())
}
