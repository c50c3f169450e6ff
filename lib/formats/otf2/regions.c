#include "formats/otf2/rank.h"

/* How far down the stack a leave looks for its region. */
enum { DEEPEST_SEARCH = 1024 };

static struct pf_slice text_of(const struct pf_otf2_rank *rank, enum pf_otf2_kind kind, uint64_t id)
{
    return pf_otf2_text(rank->archive, pf_otf2_name(rank->archive, kind, id));
}

/* Missing for a reference to any definition but a string. */
static struct pf_value value_of(OTF2_Type type, OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        return pf_integer(value.uint8);
    case OTF2_TYPE_UINT16:
        return pf_integer(value.uint16);
    case OTF2_TYPE_UINT32:
        return pf_integer(value.uint32);
    case OTF2_TYPE_UINT64:
        return pf_integer(value.uint64);
    case OTF2_TYPE_INT8:
        return pf_integer(value.int8);
    case OTF2_TYPE_INT16:
        return pf_integer(value.int16);
    case OTF2_TYPE_INT32:
        return pf_integer(value.int32);
    case OTF2_TYPE_INT64:
        return pf_integer(value.int64);
    case OTF2_TYPE_FLOAT:
        return pf_real(value.float32);
    case OTF2_TYPE_DOUBLE:
        return pf_real(value.float64);
    default:
        return (struct pf_value){.type = type == OTF2_TYPE_STRING ? PF_TEXT : PF_NONE};
    }
}

static OTF2_CallbackCode set_named_value(struct pf_otf2_rank *rank, struct pf_slice key,
                                         OTF2_Type type, OTF2_AttributeValue value)
{
    struct pf_otf2_arg arg = {.key = key, .value = value_of(type, value)};
    if (type == OTF2_TYPE_STRING)
        arg.text = text_of(rank, PF_OTF2_STRING, value.stringRef);
    pf_otf2_set_arg(rank, arg);
    return OTF2_CALLBACK_SUCCESS;
}

PF_NOINLINE void take_attribute(struct pf_otf2_rank *rank, const OTF2_AttributeList *attributes,
                                uint32_t place)
{
    OTF2_AttributeRef id;
    OTF2_Type type;
    OTF2_AttributeValue value;
    if (OTF2_AttributeList_GetAttributeByIndex(attributes, place, &id, &type, &value) ==
        OTF2_SUCCESS)
        set_named_value(rank, text_of(rank, PF_OTF2_ATTRIBUTE, id), type, value);
}

PF_INLINE void take_attributes(struct pf_otf2_rank *rank, const OTF2_AttributeList *attributes)
{
    for (uint32_t i = 0, count = OTF2_AttributeList_GetNumberOfElements(attributes); i < count; i++)
        take_attribute(rank, attributes, i);
}

static OTF2_CallbackCode on_text_parameter(PF_OTF2_EVENT, OTF2_ParameterRef id, OTF2_StringRef text)
{
    return set_named_value(data, text_of(data, PF_OTF2_PARAMETER, id), OTF2_TYPE_STRING,
                           (OTF2_AttributeValue){.stringRef = text});
}

static OTF2_CallbackCode on_signed_parameter(PF_OTF2_EVENT, OTF2_ParameterRef id, int64_t number)
{
    return set_named_value(data, text_of(data, PF_OTF2_PARAMETER, id), OTF2_TYPE_INT64,
                           (OTF2_AttributeValue){.int64 = number});
}

static void note_launch(struct pf_otf2_rank *rank, struct pf_otf2_turn turn)
{
    const struct pf_otf2_turn *launch =
        rank->location->device < 0 ? &turn : pf_otf2_launch_of(&rank->sequence, turn);
    if (launch)
        PF_LAST(rank->frames).launched = (int64_t)pf_otf2_nanoseconds(rank->archive, launch->time);
}

static OTF2_CallbackCode on_unsigned_parameter(PF_OTF2_EVENT, OTF2_ParameterRef id, uint64_t number)
{
    if (pf_slice_is(text_of(data, PF_OTF2_PARAMETER, id), PF_OTF2_CALL_SITE))
        note_launch(data, (struct pf_otf2_turn){PF_OTF2_KERNELS, (uint32_t)number, time, location,
                                                position});
    return set_named_value(data, text_of(data, PF_OTF2_PARAMETER, id), OTF2_TYPE_UINT64,
                           (OTF2_AttributeValue){.uint64 = number});
}

/* A call that failed has the size OTF2_UNDEFINED_UINT64. */
static OTF2_CallbackCode add_bytes(struct pf_otf2_rank *rank, uint64_t bytes)
{
    struct pf_otf2_frame *frame = &PF_LAST(rank->frames);
    int64_t sum;
    if (!__builtin_add_overflow(PF_MAX(frame->bytes, 0), bytes, &sum))
        frame->bytes = sum;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_io(PF_OTF2_EVENT, OTF2_IoHandleRef handle, uint64_t bytes, uint64_t id)
{
    return add_bytes(data, bytes);
}

static OTF2_CallbackCode on_put_or_get(PF_OTF2_EVENT, OTF2_RmaWinRef window, uint32_t peer,
                                       uint64_t bytes, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    rank->import->facts.one_sided += PF_LAST(rank->frames).region->is_mpi;
    return add_bytes(rank, bytes);
}

PF_INLINE void leave(struct pf_otf2_rank *rank, unsigned flags)
{
    const struct pf_otf2_frame *frame = &PF_LAST(rank->frames);
    const struct pf_otf2_region *region = frame->region;
    struct pf_otf2_fields spare, *fields = &spare;
    spare.present = 0;
    if (rank->ends.count > frame->first_end || rank->completed.count > frame->first_completed)
        fields = pf_otf2_leave_call(rank, &spare);
    else
        rank->import->facts.bare_exchanges += region->exchanges;
    if (PF_UNLIKELY(rank->shares.count > frame->first_share))
        pf_otf2_end_shares(rank);
    if (PF_UNLIKELY(frame->bytes >= 0))
        pf_otf2_set(fields, PF_OTF2_BYTES, frame->bytes);
    if (!rank->import->options->raw) {
        bool is_on_device = PF_UNLIKELY(rank->location->device >= 0);
        struct pf_slice class = is_on_device ? region->class_on_device : region->class;
        if (is_on_device)
            pf_otf2_set(fields, PF_OTF2_DEVICE, rank->location->device);
        if (class.size)
            pf_otf2_set_text(fields, PF_OTF2_CLASS, class);
        /* Times serve as correlations: they count up, so a blocking call follows what it waits for.
         */
        if (PF_UNLIKELY(frame->launched != PF_OTF2_NO_LAUNCH))
            pf_otf2_set(fields, PF_OTF2_CORRELATION, frame->launched);
        else if (PF_UNLIKELY(region->blocks) && !is_on_device)
            pf_otf2_set(fields, PF_OTF2_CORRELATION, frame->ts);
    }
    size_t arg_count = rank->args.count - frame->first_arg;
    pf_otf2_rows_add(&rank->rows,
                     &(struct pf_otf2_row){
                         PF_SPAN | flags, region->label, frame->ts, rank->now - frame->ts, fields,
                         arg_count ? rank->args.items + frame->first_arg : NULL, arg_count});
    rank->args.count = frame->first_arg;
    rank->frames.count--;
}

PF_INLINE const struct pf_otf2_region *find_region(const struct pf_otf2_archive *archive,
                                                   OTF2_RegionRef id)
{
    uint32_t place;
    return pf_otf2_find(archive, PF_OTF2_REGION, id, &place) ? &archive->regions.items[place]
                                                             : NULL;
}

#define UNDEFINED_REGION "a region that is not defined"

static OTF2_CallbackCode on_enter(PF_OTF2_EVENT, OTF2_RegionRef id)
{
    struct pf_otf2_rank *rank = data;
    const struct pf_otf2_region *region = find_region(rank->archive, id);
    if (PF_UNLIKELY(!region || !pf_otf2_advance(rank, time)))
        return pf_otf2_interrupt(rank, region ? PF_OTF2_BAD_TIME : UNDEFINED_REGION);
    if (PF_UNLIKELY(rank->frames.count > PF_DEPTH_LIMIT))
        pf_fail_too_deep();
    PF_PUSH(rank->frames) = (struct pf_otf2_frame){.region = region,
                                                   .ts = rank->now,
                                                   .bytes = -1,
                                                   .launched = PF_OTF2_NO_LAUNCH,
                                                   .first_end = rank->ends.count,
                                                   .first_completed = rank->completed.count,
                                                   .first_arg = rank->args.count,
                                                   .first_share = rank->shares.count};
    take_attributes(rank, attributes);
    if (PF_UNLIKELY(rank->readings.count))
        pf_otf2_start_shares(rank);
    return OTF2_CALLBACK_SUCCESS;
}

/* For a leave that is not of the innermost region: ends all that is open within its own region.
 * False if that is not open. Regions of one name may have several ids. */
PF_NOINLINE bool unwind_to(struct pf_otf2_rank *rank, const struct pf_otf2_region *region)
{
    size_t top = rank->frames.count - 1, level = top;
    while (level && rank->frames.items[level].region->name != region->name)
        level = top - level < DEEPEST_SEARCH ? level - 1 : 0;
    rank->import->facts.unmatched_ends += !level;
    for (; level && top > level; top--) {
        rank->import->facts.mended++;
        leave(rank, 0);
    }
    return level;
}

static OTF2_CallbackCode on_leave(PF_OTF2_EVENT, OTF2_RegionRef id)
{
    struct pf_otf2_rank *rank = data;
    const struct pf_otf2_region *region = find_region(rank->archive, id);
    if (PF_UNLIKELY(!region || !pf_otf2_advance(rank, time)))
        return pf_otf2_interrupt(rank, region ? PF_OTF2_BAD_TIME : UNDEFINED_REGION);
    if (PF_LIKELY(PF_LAST(rank->frames).region == region) || unwind_to(rank, region)) {
        take_attributes(rank, attributes);
        leave(rank, 0);
    }
    rank->readings.count = 0;
    return OTF2_CALLBACK_SUCCESS;
}

void pf_otf2_finish_regions(struct pf_otf2_rank *rank)
{
    rank->readings.count = 0;
    while (rank->frames.count > 1)
        leave(rank, PF_IS_OPEN);
}

static void write_range(struct pf_otf2_rank *rank, const char *name, int64_t start, pf_int end)
{
    struct pf_label label = {pf_slice_of(name), pf_slice_of("measurement")};
    if (pf_times_fit(start, end - start))
        pf_otf2_rows_add(&rank->rows, &(struct pf_otf2_row){PF_RANGE, label, start,
                                                            .dur = (int64_t)end - start});
}

static OTF2_CallbackCode on_flush(PF_OTF2_EVENT, OTF2_TimeStamp end)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    write_range(rank, "TRACE BUFFER FLUSH", rank->now, pf_otf2_nanoseconds(rank->archive, end));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(PF_OTF2_EVENT, OTF2_MeasurementMode mode)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    if (mode == OTF2_MEASUREMENT_ON && rank->off_since != INT64_MAX)
        write_range(rank, "MEASUREMENT OFF", rank->off_since, rank->now);
    rank->off_since = mode == OTF2_MEASUREMENT_ON ? INT64_MAX : PF_MIN(rank->off_since, rank->now);
    return OTF2_CALLBACK_SUCCESS;
}

/* With no callbacks for calling contexts, libotf2 gives their enters and leaves as regions'. */
void pf_otf2_follow_regions(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_text_parameter);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed_parameter);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned_parameter);
    OTF2_EvtReaderCallbacks_SetIoOperationCompleteCallback(callbacks, on_io);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks, on_put_or_get);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks, on_put_or_get);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
}
