# shellcheck shell=bash
# The field short_name.

test_short_names() {
    local name expected
    while IFS='|' read -r name expected; do
        jq -nc --arg name "$name" '{ph: "X", ts: 1, dur: 1, $name}' >>trace.json
        echo "${expected:-$name}" >>expected
    done <<'END'
void at::native::fill<4, at::Fill<float>, Array<char*, 1> >(int, Fill<float>)|at::native::fill
void at::(anonymous namespace)::soft<float>(float*) [clone .kd]|at::soft
std::enable_if<true, void>::type gemv::kernel<int>(params<int>)|gemv::kernel
void cut::short<float, 4, long_argum|cut::short
int solve(int, double)|solve
ncclKernel_AllReduce_RING_LL_Sum_float(ncclWorkElem)|ncclKernel_AllReduce_RING_LL_Sum_float
Functor::operator()(int) const|Functor::operator()
bool Key::operator<(Key const&)|Key::operator<
evaluate_function: torch::CppNode<Lookup>|evaluate_function: torch::CppNode
torch/nn/module.py(1501): _call_impl|torch/nn/module.py: _call_impl
<string>(1): <module>|<string>: <module>
step (train.py:88)|step (train.py)
ProfilerStep#16|ProfilerStep
nn.Module: Linear_3|nn.Module: Linear
Memcpy HtoD (Pageable -> Device)|
<built-in method item of Tensor object>|
enumerate(DataLoader)#_Iter.__next__|
copy to cuda:0|
conv2|
_1|
END
    pf-parse trace.json | pf-cat --fields short_name --to tsv | tail -n +2 | diff expected -
}

test_short_name_is_a_key_but_no_default_column() {
    prints "nested 'X step#1 0 1' 'X step#2 1 2' | pf-reduce --by short_name --stats count" <<'END'
count|short_name
2|step
END
    nested 'X step#1 0 1' | pf-cat --to tsv >listed
    equal "$(grep -c short_name listed || true)" 0
}
