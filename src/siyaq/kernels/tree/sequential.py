"""The sweep of `naive`, `fast` and `fast-est`, which draws each topic and path jointly."""

import numpy as np

from siyaq.kernels.arrays import to_index
from siyaq.kernels.compilation import kernel
from siyaq.kernels.rng import draw_uniform
from siyaq.kernels.tree.counts import TreePrior
from siyaq.kernels.tree.naive import (
    DocumentScratch,
    TreeTokens,
    draw_from_all_pairs,
    load_document,
    prefetch_path_counts,
    unload_document,
    update_token_counts,
)
from siyaq.kernels.tree.sparse import (
    BranchLists,
    compute_weight_below_branch,
    draw_from_bins,
    draw_from_bounds,
    insert_token,
    prefetch_list,
    rebuild_lists,
    remove_token,
)

DOCUMENTS_PER_SUM = 256  # the sum of the factors is recomputed, so that rounding cannot build up


@kernel
def run_sequential_sweep(
    tokens: TreeTokens,
    tree: TreePrior,
    counts: np.ndarray,
    scratch: DocumentScratch,
    alphas: np.ndarray,
    key: np.uint64,
    lists: BranchLists | None,
    use_bounds: bool | None,
) -> None:
    """Resample `tokens`: by `naive`, with `lists` by `fast`, with `use_bounds` too by `fast-est`.

    A draw from the upper bounds is accepted with the ratio of its true weight to its bound, so
    accepted draws follow the conditional. So does the draw from the bins after a rejection.
    numba removes the tests against None at compile time.
    """
    width = counts.shape[1]
    if lists is not None:
        rebuild_lists(tree.parents, counts, lists)
    for d in range(tokens.starts.size - 1):
        if d % DOCUMENTS_PER_SUM == 0:
            factor_sum = scratch.factors.astype(np.float64).sum()
        start, end = tokens.starts[d], tokens.starts[d + 1]
        factor_sum += load_document(tokens.topics[start:end], tree, counts, scratch)
        for i in range(to_index(start), to_index(end)):
            word, path, k, accepted = tokens.words[i], tokens.paths[i], tokens.topics[i], False
            if lists is not None:
                prefetch_list(tokens, counts, lists, i)
                old_branch = lists.path_branches[path]
                old_position = lists.positions[old_branch, k]
            if use_bounds is None:
                prefetch_path_counts(tokens, tree, counts, i)
            factor_sum += update_token_counts(tree, counts, scratch, path, k, -1)
            if lists is not None and use_bounds is not None:
                offset, quantile = old_branch * width + old_position, draw_uniform(key, 4 * i)
                drawn = draw_from_bounds(tree, lists, scratch, factor_sum, word, offset, quantile)
                # Rounding carries about 1 draw in 10 million into the padding.
                path, k = np.uint32(drawn[0]), np.uint16(min(drawn[1], alphas.size - 1))
                branch = lists.path_branches[path]
                weight = compute_weight_below_branch(tree, counts, path, branch, k)
                accepted = draw_uniform(key, 4 * i + 1) * lists.upper_bounds[path] <= weight
            if not accepted:
                if lists is None:
                    drawn = draw_from_all_pairs(tree, counts, scratch, word, draw_uniform(key, i))
                else:
                    first, second = draw_uniform(key, 4 * i + 2), draw_uniform(key, 4 * i + 3)
                    drawn = draw_from_bins(
                        tree, counts, lists, scratch, factor_sum, word, first, second
                    )
                path, k = np.uint32(drawn[0]), np.uint16(drawn[1])
            factor_sum += update_token_counts(tree, counts, scratch, path, k, 1)
            tokens.paths[i], tokens.topics[i] = path, k
            if lists is not None:
                new_branch = lists.path_branches[path]
                remove_token(lists, old_branch, old_position)
                insert_token(lists, new_branch, k, counts[new_branch, k])
        factor_sum += unload_document(tokens.topics[start:end], tree, counts, scratch, alphas)
