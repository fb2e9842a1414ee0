//! Turning weights into whole counts.

/// Shares `total` in proportion to `weights` by largest remainder, ties to the lower index.
/// Weights that are all zero share equally.
pub(crate) fn share_out(weights: &[f64], total: usize) -> Vec<usize> {
    let sum: f64 = weights.iter().sum();
    if sum == 0.0 && !weights.is_empty() {
        return share_out(&vec![1.0; weights.len()], total);
    }
    let exact: Vec<f64> = weights.iter().map(|weight| weight / sum * total as f64).collect();
    let mut counts: Vec<usize> = exact.iter().map(|&share| share as usize).collect();
    let left = total.saturating_sub(counts.iter().sum());
    let mut order: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] > 0.0).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    for i in order.into_iter().take(left) {
        counts[i] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::share_out;

    #[test]
    fn the_largest_remainders_get_the_rest_and_ties_go_to_the_lower_index() {
        assert_eq!(share_out(&[0.5, 0.3, 0.2], 4), [2, 1, 1]);
        assert_eq!(share_out(&[1.0, 0.0, 1.0, 1.0], 4), [2, 0, 1, 1]);
        assert_eq!(share_out(&[0.0, 0.0], 3), [2, 1]);
    }
}
