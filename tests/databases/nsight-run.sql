-- Fills nsight.sql's tables with PyTorch's operators in two processes, each with a launch and its
-- kernel. The caller's table size(operators) says how many.
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1750000000000000000);
INSERT INTO StringIds VALUES (100, 'cudaLaunchKernel_v7000');
INSERT INTO StringIds SELECT value, printf('void at::native::elementwise_kernel<128, 4, '
    || 'at::native::Functor%d<float>, std::array<char*, 3ul> >(int, float)', value)
    FROM generate_series(0, 59);
CREATE TEMP VIEW operators AS SELECT value AS n, value * 10000 AS start, value % 2 AS device,
    1 << 48 | (4000 + value % 2 << 24) AS process, value * 7919 / 2 % 60 AS kind
    FROM generate_series(1, (SELECT operators FROM size));
INSERT INTO NVTX_EVENTS SELECT start, start + 9000, 59, printf('aten::op%d, op_id = %d', kind, n),
    process + 4000 + device, NULL, NULL FROM operators;
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT start + 2000, start + 5000 + n % 997, 0,
    process + 4000 + device, n, 100 FROM operators;
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT start + 8000, start + 9000 + n % 9973, device, 7, n,
    process, kind, 32, 64 * kind + 1, 1, 1, 128, 1, 1, 0, 0 FROM operators;
