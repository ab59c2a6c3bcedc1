"""A scripted reply in each protocol: the whole answer, and a stream's opening, deltas and close."""


def chat(body, reply, pieces):
    head = {"id": "chat-1", "created": 0, "model": reply.model or body.get("model")}
    usage = reply.usage and {
        "prompt_tokens": reply.usage[0] + reply.cached,
        "completion_tokens": reply.usage[1],
        "total_tokens": sum(reply.usage) + reply.cached,
        "prompt_tokens_details": {"cached_tokens": reply.cached},
    }

    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    message = {"role": "assistant", "content": "".join(pieces)}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    opening = [chunk({"reasoning_content": reply.reasoning})] if reply.reasoning else []
    closing = [chunk({}, reply.finish_reason)]
    if usage and body.get("stream_options", {}).get("include_usage"):
        closing.append({**chunk({}), "choices": [], "usage": usage})
    return whole, opening, [chunk({"content": piece}) for piece in pieces], [*closing, "[DONE]"]


def responses(body, reply, pieces):
    why = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(
        reply.finish_reason
    )
    part = {"type": "output_text", "text": "".join(pieces), "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    head = {"id": "resp_1", "object": "response", "created_at": 0}
    head["model"] = reply.model or body.get("model")
    whole = {
        **head,
        "status": "incomplete" if why else "completed",
        "incomplete_details": why and {"reason": why},
        "output": [{**item, "content": [part]}],
        "usage": reply.usage
        and {
            "input_tokens": reply.usage[0] + reply.cached,
            "input_tokens_details": {"cached_tokens": reply.cached},
            "output_tokens": reply.usage[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(reply.usage) + reply.cached,
        },
    }
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    opening = [
        {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": {**item, "content": []}},
    ]
    if reply.reasoning:
        opening.append({"type": "response.reasoning_text.delta", "delta": reply.reasoning, **place})
    deltas = [{"type": "response.output_text.delta", "delta": each, **place} for each in pieces]
    closing = [
        {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]},
        {"type": f"response.{whole['status']}", "response": whole},
    ]
    return whole, opening, deltas, closing


def messages(body, reply, pieces):
    endings = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
    stop = {"stop_reason": endings[reply.finish_reason], "stop_sequence": None}
    usage = {}
    if reply.usage:
        usage = {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
        usage["cache_read_input_tokens"] = reply.cached
    head = {"id": "msg_1", "type": "message", "role": "assistant"}
    head["model"] = reply.model or body.get("model")
    whole = {**head, **stop, "content": [{"type": "text", "text": "".join(pieces)}], "usage": usage}

    def delta(index, **fields):
        return {"type": "content_block_delta", "index": index, "delta": fields}

    def start(index, **block):
        return {"type": "content_block_start", "index": index, "content_block": block}

    so_far = usage and {**usage, "output_tokens": 1}
    opening = [{"type": "message_start", "message": {**head, "content": [], "usage": so_far}}]
    if reply.reasoning:
        opening += [
            start(0, type="thinking", thinking=""),
            delta(0, type="thinking_delta", thinking=reply.reasoning),
            {"type": "content_block_stop", "index": 0},
        ]
    index = int(bool(reply.reasoning))
    opening.append(start(index, type="text", text=""))
    final = usage and {"output_tokens": usage["output_tokens"]}
    closing = [
        {"type": "content_block_stop", "index": index},
        {"type": "message_delta", "delta": stop, "usage": final},
        {"type": "message_stop"},
    ]
    return whole, opening, [delta(index, type="text_delta", text=p) for p in pieces], closing


WIRES = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}
