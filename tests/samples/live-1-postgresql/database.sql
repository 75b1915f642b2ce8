SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.intro_group (
    id integer NOT NULL,
    id_in_subsession integer,
    round_number integer,
    subsession_id integer,
    session_id integer
);
CREATE SEQUENCE public.intro_group_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.intro_group_id_seq OWNED BY public.intro_group.id;
CREATE TABLE public.intro_player (
    id integer NOT NULL,
    id_in_group integer,
    _payoff text,
    round_number integer,
    _role character varying NOT NULL,
    quiz_mistakes integer,
    subsession_id integer,
    group_id integer,
    participant_id integer,
    session_id integer
);
CREATE SEQUENCE public.intro_player_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.intro_player_id_seq OWNED BY public.intro_player.id;
CREATE TABLE public.intro_subsession (
    id integer NOT NULL,
    round_number integer,
    session_id integer
);
CREATE SEQUENCE public.intro_subsession_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.intro_subsession_id_seq OWNED BY public.intro_subsession.id;
CREATE TABLE public.market_call (
    id integer NOT NULL,
    run_id integer NOT NULL,
    seat_id integer NOT NULL,
    call_id character varying(200),
    period integer,
    status character varying(10000),
    record text,
    problem text,
    warning text,
    tokens integer,
    cost_usd double precision
);
CREATE SEQUENCE public.market_call_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_call_id_seq OWNED BY public.market_call.id;
CREATE TABLE public.market_group (
    id integer NOT NULL,
    id_in_subsession integer,
    round_number integer,
    market character varying(10000),
    treatment character varying(10000),
    market_kind character varying(10000),
    law text,
    price double precision,
    fundamental double precision,
    shock double precision,
    n_forecasts integer,
    mean_forecast double precision,
    subsession_id integer,
    session_id integer
);
CREATE SEQUENCE public.market_group_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_group_id_seq OWNED BY public.market_group.id;
CREATE TABLE public.market_market (
    id integer NOT NULL,
    run_id integer NOT NULL,
    name character varying(200),
    period integer,
    opened_at double precision,
    due_at double precision,
    ended boolean,
    stop_reason character varying(10000)
);
CREATE SEQUENCE public.market_market_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_market_id_seq OWNED BY public.market_market.id;
CREATE TABLE public.market_player (
    id integer NOT NULL,
    id_in_group integer,
    _payoff text,
    round_number integer,
    _role character varying NOT NULL,
    seat integer,
    occupant character varying(10000),
    seat_kind character varying(10000),
    model character varying(10000),
    temperature double precision,
    memory integer,
    forecast double precision,
    target_period integer,
    status character varying(10000),
    points double precision,
    seconds double precision,
    _reasoning text,
    subsession_id integer,
    group_id integer,
    participant_id integer,
    session_id integer
);
CREATE SEQUENCE public.market_player_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_player_id_seq OWNED BY public.market_player.id;
CREATE TABLE public.market_run (
    id integer NOT NULL,
    session_id integer NOT NULL,
    format_version integer,
    name character varying(10000),
    created character varying(10000),
    study text
);
CREATE SEQUENCE public.market_run_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_run_id_seq OWNED BY public.market_run.id;
CREATE TABLE public.market_seat (
    id integer NOT NULL,
    market_id integer NOT NULL,
    participant_id integer NOT NULL,
    number integer,
    for_person boolean,
    consent boolean,
    ready boolean,
    left_in integer,
    handed_over boolean
);
CREATE SEQUENCE public.market_seat_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_seat_id_seq OWNED BY public.market_seat.id;
CREATE TABLE public.market_subsession (
    id integer NOT NULL,
    round_number integer,
    session_id integer
);
CREATE SEQUENCE public.market_subsession_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.market_subsession_id_seq OWNED BY public.market_subsession.id;
CREATE TABLE public.otree_chatmessage (
    id integer NOT NULL,
    channel character varying(255),
    participant_id integer,
    nickname character varying(255),
    body text,
    "timestamp" double precision
);
CREATE SEQUENCE public.otree_chatmessage_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_chatmessage_id_seq OWNED BY public.otree_chatmessage.id;
CREATE TABLE public.otree_completedgbatwaitpage (
    id integer NOT NULL,
    page_index integer,
    id_in_subsession integer,
    session_id integer
);
CREATE SEQUENCE public.otree_completedgbatwaitpage_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_completedgbatwaitpage_id_seq OWNED BY public.otree_completedgbatwaitpage.id;
CREATE TABLE public.otree_completedgroupwaitpage (
    id integer NOT NULL,
    page_index integer,
    group_id integer,
    session_id integer
);
CREATE SEQUENCE public.otree_completedgroupwaitpage_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_completedgroupwaitpage_id_seq OWNED BY public.otree_completedgroupwaitpage.id;
CREATE TABLE public.otree_completedsubsessionwaitpage (
    id integer NOT NULL,
    page_index integer,
    session_id integer
);
CREATE SEQUENCE public.otree_completedsubsessionwaitpage_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_completedsubsessionwaitpage_id_seq OWNED BY public.otree_completedsubsessionwaitpage.id;
CREATE TABLE public.otree_pagetimebatch (
    id integer NOT NULL,
    text text
);
CREATE SEQUENCE public.otree_pagetimebatch_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_pagetimebatch_id_seq OWNED BY public.otree_pagetimebatch.id;
CREATE TABLE public.otree_participant (
    id integer NOT NULL,
    _vars text,
    session_id integer,
    label character varying(100),
    id_in_session integer,
    payoff text,
    status character varying(50) NOT NULL,
    time_started_utc character varying(50),
    mturk_assignment_id character varying(50),
    mturk_worker_id character varying(50),
    _index_in_pages integer,
    _monitor_note_json character varying(300),
    code character varying(16) NOT NULL,
    _session_code character varying(16),
    visited boolean,
    _last_page_timestamp integer,
    _last_request_timestamp integer,
    is_on_wait_page boolean,
    _current_page_name character varying(200),
    _current_app_name character varying(200),
    _round_number integer,
    _current_form_page_url character varying(500),
    _max_page_index integer,
    _is_bot boolean,
    is_browser_bot boolean,
    _timeout_expiration_time double precision,
    _timeout_page_index integer,
    _waitpage_is_connected boolean,
    _waitpage_tab_hidden boolean,
    _gbat_page_index integer,
    _gbat_grouped boolean
);
CREATE SEQUENCE public.otree_participant_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_participant_id_seq OWNED BY public.otree_participant.id;
CREATE TABLE public.otree_participantvarsfromrest (
    id integer NOT NULL,
    participant_label character varying(255),
    room_name character varying(255),
    _json_data text
);
CREATE SEQUENCE public.otree_participantvarsfromrest_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_participantvarsfromrest_id_seq OWNED BY public.otree_participantvarsfromrest.id;
CREATE TABLE public.otree_roomtosession (
    id integer NOT NULL,
    room_name character varying(255),
    session_id integer
);
CREATE SEQUENCE public.otree_roomtosession_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_roomtosession_id_seq OWNED BY public.otree_roomtosession.id;
CREATE TABLE public.otree_session (
    id integer NOT NULL,
    _vars text,
    config text,
    label character varying,
    code character varying(16) NOT NULL,
    "mturk_HITId" character varying(300),
    "mturk_HITGroupId" character varying(300),
    is_mturk boolean,
    mturk_use_sandbox boolean,
    mturk_expiration double precision,
    mturk_qual_id character varying(50),
    archived boolean,
    comment text,
    _anonymous_code character varying(20) NOT NULL,
    is_demo boolean,
    _admin_report_app_names text,
    _admin_report_num_rounds character varying(255),
    num_participants integer,
    _created integer
);
CREATE SEQUENCE public.otree_session_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_session_id_seq OWNED BY public.otree_session.id;
CREATE TABLE public.otree_taskqueuemessage (
    id integer NOT NULL,
    method character varying(50),
    kwargs_json text,
    epoch_time integer
);
CREATE SEQUENCE public.otree_taskqueuemessage_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.otree_taskqueuemessage_id_seq OWNED BY public.otree_taskqueuemessage.id;
CREATE TABLE public.payment_group (
    id integer NOT NULL,
    id_in_subsession integer,
    round_number integer,
    subsession_id integer,
    session_id integer
);
CREATE SEQUENCE public.payment_group_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.payment_group_id_seq OWNED BY public.payment_group.id;
CREATE TABLE public.payment_player (
    id integer NOT NULL,
    id_in_group integer,
    _payoff text,
    round_number integer,
    _role character varying NOT NULL,
    strategy text,
    models_guess integer,
    age integer,
    gender character varying(10000),
    field_of_study character varying(10000),
    experiments_before character varying(10000),
    comments text,
    subsession_id integer,
    group_id integer,
    participant_id integer,
    session_id integer
);
CREATE SEQUENCE public.payment_player_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.payment_player_id_seq OWNED BY public.payment_player.id;
CREATE TABLE public.payment_subsession (
    id integer NOT NULL,
    round_number integer,
    session_id integer
);
CREATE SEQUENCE public.payment_subsession_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.payment_subsession_id_seq OWNED BY public.payment_subsession.id;
ALTER TABLE ONLY public.intro_group ALTER COLUMN id SET DEFAULT nextval('public.intro_group_id_seq'::regclass);
ALTER TABLE ONLY public.intro_player ALTER COLUMN id SET DEFAULT nextval('public.intro_player_id_seq'::regclass);
ALTER TABLE ONLY public.intro_subsession ALTER COLUMN id SET DEFAULT nextval('public.intro_subsession_id_seq'::regclass);
ALTER TABLE ONLY public.market_call ALTER COLUMN id SET DEFAULT nextval('public.market_call_id_seq'::regclass);
ALTER TABLE ONLY public.market_group ALTER COLUMN id SET DEFAULT nextval('public.market_group_id_seq'::regclass);
ALTER TABLE ONLY public.market_market ALTER COLUMN id SET DEFAULT nextval('public.market_market_id_seq'::regclass);
ALTER TABLE ONLY public.market_player ALTER COLUMN id SET DEFAULT nextval('public.market_player_id_seq'::regclass);
ALTER TABLE ONLY public.market_run ALTER COLUMN id SET DEFAULT nextval('public.market_run_id_seq'::regclass);
ALTER TABLE ONLY public.market_seat ALTER COLUMN id SET DEFAULT nextval('public.market_seat_id_seq'::regclass);
ALTER TABLE ONLY public.market_subsession ALTER COLUMN id SET DEFAULT nextval('public.market_subsession_id_seq'::regclass);
ALTER TABLE ONLY public.otree_chatmessage ALTER COLUMN id SET DEFAULT nextval('public.otree_chatmessage_id_seq'::regclass);
ALTER TABLE ONLY public.otree_completedgbatwaitpage ALTER COLUMN id SET DEFAULT nextval('public.otree_completedgbatwaitpage_id_seq'::regclass);
ALTER TABLE ONLY public.otree_completedgroupwaitpage ALTER COLUMN id SET DEFAULT nextval('public.otree_completedgroupwaitpage_id_seq'::regclass);
ALTER TABLE ONLY public.otree_completedsubsessionwaitpage ALTER COLUMN id SET DEFAULT nextval('public.otree_completedsubsessionwaitpage_id_seq'::regclass);
ALTER TABLE ONLY public.otree_pagetimebatch ALTER COLUMN id SET DEFAULT nextval('public.otree_pagetimebatch_id_seq'::regclass);
ALTER TABLE ONLY public.otree_participant ALTER COLUMN id SET DEFAULT nextval('public.otree_participant_id_seq'::regclass);
ALTER TABLE ONLY public.otree_participantvarsfromrest ALTER COLUMN id SET DEFAULT nextval('public.otree_participantvarsfromrest_id_seq'::regclass);
ALTER TABLE ONLY public.otree_roomtosession ALTER COLUMN id SET DEFAULT nextval('public.otree_roomtosession_id_seq'::regclass);
ALTER TABLE ONLY public.otree_session ALTER COLUMN id SET DEFAULT nextval('public.otree_session_id_seq'::regclass);
ALTER TABLE ONLY public.otree_taskqueuemessage ALTER COLUMN id SET DEFAULT nextval('public.otree_taskqueuemessage_id_seq'::regclass);
ALTER TABLE ONLY public.payment_group ALTER COLUMN id SET DEFAULT nextval('public.payment_group_id_seq'::regclass);
ALTER TABLE ONLY public.payment_player ALTER COLUMN id SET DEFAULT nextval('public.payment_player_id_seq'::regclass);
ALTER TABLE ONLY public.payment_subsession ALTER COLUMN id SET DEFAULT nextval('public.payment_subsession_id_seq'::regclass);
INSERT INTO public.intro_group VALUES
	(1, 1, 1, 1, 1);
INSERT INTO public.intro_player VALUES
	(4, 4, '0', 1, '', NULL, 1, 1, 4, 1),
	(9, 9, '0', 1, '', NULL, 1, 1, 9, 1),
	(10, 10, '0', 1, '', NULL, 1, 1, 10, 1),
	(11, 11, '0', 1, '', NULL, 1, 1, 11, 1),
	(12, 12, '0', 1, '', NULL, 1, 1, 12, 1),
	(5, 5, '0', 1, '', 5, 1, 1, 5, 1),
	(2, 2, '0', 1, '', 5, 1, 1, 2, 1),
	(3, 3, '0', 1, '', 5, 1, 1, 3, 1),
	(8, 8, '0', 1, '', 5, 1, 1, 8, 1),
	(7, 7, '0', 1, '', 5, 1, 1, 7, 1),
	(1, 1, '0', 1, '', 5, 1, 1, 1, 1),
	(6, 6, '0', 1, '', 5, 1, 1, 6, 1);
INSERT INTO public.intro_subsession VALUES
	(1, 1, 1);
INSERT INTO public.market_call VALUES
	(1, 1, 4, 'd22d917abf2c45f58cde01329cc824c5', 1, 'ok', '{"id":"d22d917abf2c45f58cde01329cc824c5","market":"sa877cd3f-bubble-fbddc5119e-r1","seat":4,"period":1,"attempt":1,"history":"643d5437104296e2","time":"2027-01-04T15:27:58.590+00:00","seconds":0.059,"status":"ok","problem":"","warning":"","forecast":62.69,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 62.69}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":684,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965974630,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 62.69}\"}}], \"usage\": {\"prompt_tokens\": 684, \"completion_tokens\": 60, \"total_tokens\": 744}}"}', NULL, NULL, 744, NULL),
	(2, 1, 4, 'b7b45c06e19d422b9d2d887128c0c3d1', 2, 'ok', '{"id":"b7b45c06e19d422b9d2d887128c0c3d1","market":"sa877cd3f-bubble-fbddc5119e-r1","seat":4,"period":2,"attempt":1,"history":"a66585ca1cf66b95","time":"2027-01-04T15:27:58.674+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":59.16,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 59.16}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":775,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965975142,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 62.69}"},{"role":"user","content":"This is period 2.\n```market prices: [59.71]; your predictions: [62.69]; Total earnings: 0 points```\nPredict the price of period 3."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 59.16}\"}}], \"usage\": {\"prompt_tokens\": 775, \"completion_tokens\": 60, \"total_tokens\": 835}}"}', NULL, NULL, 835, NULL),
	(3, 1, 4, 'cf9107efa56b467c8848bf6cda84b3dc', 3, 'ok', '{"id":"cf9107efa56b467c8848bf6cda84b3dc","market":"sa877cd3f-bubble-fbddc5119e-r1","seat":4,"period":3,"attempt":1,"history":"e990d7d3dcf5ba98","time":"2027-01-04T15:27:58.799+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":60.26,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.26}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":780,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965975654,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 2.\n```market prices: [59.71]; your predictions: [62.69]; Total earnings: 0 points```\nPredict the price of period 3."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 59.16}"},{"role":"user","content":"This is period 3.\n```market prices: [59.35, 59.71]; your predictions: [59.16, 62.69]; Total earnings: 1004 points```\nPredict the price of period 4."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 60.26}\"}}], \"usage\": {\"prompt_tokens\": 780, \"completion_tokens\": 60, \"total_tokens\": 840}}"}', NULL, NULL, 840, NULL),
	(4, 1, 4, '177e8eea6e4c4141a2a4aefde74056ac', 4, 'ok', '{"id":"177e8eea6e4c4141a2a4aefde74056ac","market":"sa877cd3f-bubble-fbddc5119e-r1","seat":4,"period":4,"attempt":1,"history":"ada61b890b58aab0","time":"2027-01-04T15:27:58.902+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":60.22,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.22}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":788,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965976166,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 3.\n```market prices: [59.35, 59.71]; your predictions: [59.16, 62.69]; Total earnings: 1004 points```\nPredict the price of period 4."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.26}"},{"role":"user","content":"This is period 4.\n```market prices: [59.95, 59.35, 59.71]; your predictions: [60.26, 59.16, 62.69]; Total earnings: 2287 points```\nPredict the price of period 5."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 60.22}\"}}], \"usage\": {\"prompt_tokens\": 788, \"completion_tokens\": 60, \"total_tokens\": 848}}"}', NULL, NULL, 848, NULL),
	(5, 1, 8, '3e8197b0f75c452c8beb5c6a68999442', 1, 'ok', '{"id":"3e8197b0f75c452c8beb5c6a68999442","market":"sa877cd3f-bubble-fbddc5119e-r2","seat":4,"period":1,"attempt":1,"history":"643d5437104296e2","time":"2027-01-04T15:27:59.347+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":51.61,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 51.61}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":684,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672216965,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 51.61}\"}}], \"usage\": {\"prompt_tokens\": 684, \"completion_tokens\": 60, \"total_tokens\": 744}}"}', NULL, NULL, 744, NULL),
	(6, 1, 8, 'cee7725e6d884b699888b9aab1aded69', 2, 'ok', '{"id":"cee7725e6d884b699888b9aab1aded69","market":"sa877cd3f-bubble-fbddc5119e-r2","seat":4,"period":2,"attempt":1,"history":"d7c760bc33d70a23","time":"2027-01-04T15:27:59.413+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":57.64,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 57.64}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":775,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672217477,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 51.61}"},{"role":"user","content":"This is period 2.\n```market prices: [57.07]; your predictions: [51.61]; Total earnings: 0 points```\nPredict the price of period 3."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 57.64}\"}}], \"usage\": {\"prompt_tokens\": 775, \"completion_tokens\": 60, \"total_tokens\": 835}}"}', NULL, NULL, 835, NULL),
	(7, 1, 8, '585673e5c95a4f20a186b8eadda88adf', 3, 'ok', '{"id":"585673e5c95a4f20a186b8eadda88adf","market":"sa877cd3f-bubble-fbddc5119e-r2","seat":4,"period":3,"attempt":1,"history":"5e8c4ae8f67b2992","time":"2027-01-04T15:27:59.494+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":58.21,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 58.21}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":779,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672217989,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 2.\n```market prices: [57.07]; your predictions: [51.61]; Total earnings: 0 points```\nPredict the price of period 3."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 57.64}"},{"role":"user","content":"This is period 3.\n```market prices: [58.87, 57.07]; your predictions: [57.64, 51.61]; Total earnings: 0 points```\nPredict the price of period 4."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 58.21}\"}}], \"usage\": {\"prompt_tokens\": 779, \"completion_tokens\": 60, \"total_tokens\": 839}}"}', NULL, NULL, 839, NULL);
INSERT INTO public.market_group VALUES
	(6, 3, 1, 'sa877cd3f-bubble-fbddc5119e-r3', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 1, 1),
	(8, 3, 2, 'sa877cd3f-bubble-fbddc5119e-r3', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 2, 1),
	(9, 2, 3, 'sa877cd3f-bubble-fbddc5119e-r2', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 3, 1),
	(10, 3, 3, 'sa877cd3f-bubble-fbddc5119e-r3', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 3, 1),
	(11, 2, 4, 'sa877cd3f-bubble-fbddc5119e-r2', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 4, 1),
	(12, 3, 4, 'sa877cd3f-bubble-fbddc5119e-r3', 'bubble, 3 human + 1 fake-model', 'bubble', '', NULL, NULL, NULL, NULL, NULL, 4, 1),
	(1, 1, 1, 'sa877cd3f-bubble-fbddc5119e-r1', 'bubble, 3 human + 1 fake-model', 'bubble', '', 59.71, 60, 0, 4, 59.697500000000005, 1, 1),
	(2, 1, 2, 'sa877cd3f-bubble-fbddc5119e-r1', 'bubble, 3 human + 1 fake-model', 'bubble', '', 59.35, 60, 0, 3, 59.31999999999999, 2, 1),
	(3, 1, 3, 'sa877cd3f-bubble-fbddc5119e-r1', 'bubble, 3 human + 1 fake-model', 'bubble', '', 59.95, 60, 0, 4, 59.9525, 3, 1),
	(4, 1, 4, 'sa877cd3f-bubble-fbddc5119e-r1', 'bubble, 3 human + 1 fake-model', 'bubble', '', 60.42, 60, 0, 4, 60.442499999999995, 4, 1),
	(5, 2, 1, 'sa877cd3f-bubble-fbddc5119e-r2', 'bubble, 3 human + 1 fake-model', 'bubble', '', 57.07, 60, 0, 4, 56.9275, 1, 1),
	(7, 2, 2, 'sa877cd3f-bubble-fbddc5119e-r2', 'bubble, 3 human + 1 fake-model', 'bubble', '', 58.87, 60, 0, 3, 58.81333333333333, 2, 1);
INSERT INTO public.market_market VALUES
	(3, 1, 'sa877cd3f-bubble-fbddc5119e-r3', 0, NULL, NULL, false, NULL),
	(1, 1, 'sa877cd3f-bubble-fbddc5119e-r1', 4, 1799076478.8873131, NULL, true, NULL),
	(2, 1, 'sa877cd3f-bubble-fbddc5119e-r2', 3, 1799076479.4838374, NULL, false, NULL);
INSERT INTO public.market_player VALUES
	(26, 2, '0', 3, '', 2, 'human-2', 'human', '', NULL, NULL, 60.1, 4, 'ok', 1297.2832653061225, 0.097, NULL, 3, 3, 2, 1),
	(4, 3, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 1, 6, 4, 1),
	(6, 1, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 1, 6, 6, 1),
	(9, 2, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 1, 6, 9, 1),
	(12, 4, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 1, 6, 12, 1),
	(16, 3, '0', 2, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 2, 8, 4, 1),
	(18, 1, '0', 2, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 2, 8, 6, 1),
	(21, 2, '0', 2, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 2, 8, 9, 1),
	(24, 4, '0', 2, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 2, 8, 12, 1),
	(14, 2, '0', 2, '', 2, 'human-2', 'human', '', NULL, NULL, NULL, 3, 'skipped', 0, NULL, NULL, 2, 2, 2, 1),
	(15, 3, '0', 2, '', 3, 'human-3', 'human', '', NULL, NULL, 59.4, 3, 'ok', 1291.9744897959183, 0.115, NULL, 2, 2, 3, 1),
	(28, 3, '0', 3, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 3, 10, 4, 1),
	(30, 1, '0', 3, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 3, 10, 6, 1),
	(33, 2, '0', 3, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 3, 10, 9, 1),
	(36, 4, '0', 3, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 3, 10, 12, 1),
	(37, 3, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 11, 1, 1),
	(27, 3, '0', 3, '', 3, 'rule-3-from-3', 'rule', 'naive', NULL, NULL, 59.35, 4, 'ok', 1269.6251020408163, NULL, NULL, 3, 3, 3, 1),
	(29, 1, '0', 3, '', 1, 'human-1', 'human', '', NULL, NULL, 60.1, 4, 'ok', 1297.2832653061225, 0.09, NULL, 3, 3, 5, 1),
	(40, 3, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 12, 4, 1),
	(42, 1, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 12, 6, 1),
	(43, 2, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 11, 7, 1),
	(44, 1, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 11, 8, 1),
	(45, 2, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 12, 9, 1),
	(47, 4, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 11, 11, 1),
	(48, 4, '0', 4, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, 4, 12, 12, 1),
	(2, 2, '0', 1, '', 2, 'human-2', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1288.7908163265306, 0.079, NULL, 1, 1, 2, 1),
	(3, 3, '0', 1, '', 3, 'human-3', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1288.7908163265306, 0.049, NULL, 1, 1, 3, 1),
	(5, 1, '0', 1, '', 1, 'human-1', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1288.7908163265306, 0.064, NULL, 1, 1, 5, 1),
	(10, 4, '0', 1, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 62.69, 2, 'ok', 1004.035102040817, 0.059, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 1, 1, 10, 1),
	(17, 1, '0', 2, '', 1, 'human-1', 'human', '', NULL, NULL, 59.4, 3, 'ok', 1291.9744897959183, 0.107, NULL, 2, 2, 5, 1),
	(22, 4, '0', 2, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 59.16, 3, 'ok', 1283.442244897959, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 2, 2, 10, 1),
	(39, 3, '0', 4, '', 3, 'rule-3-from-3', 'rule', 'naive', NULL, NULL, 59.95, 5, 'ok', NULL, NULL, NULL, 4, 4, 3, 1),
	(38, 2, '0', 4, '', 2, 'human-2', 'human', '', NULL, NULL, 60.8, 5, 'ok', NULL, 0.042, NULL, 4, 4, 2, 1),
	(41, 1, '0', 4, '', 1, 'human-1', 'human', '', NULL, NULL, 60.8, 5, 'ok', NULL, 0.049, NULL, 4, 4, 5, 1),
	(46, 4, '0', 4, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 60.22, 5, 'ok', NULL, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 4, 4, 10, 1),
	(34, 4, '0', 3, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 60.26, 4, 'ok', 1299.3208163265306, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 3, 3, 10, 1),
	(23, 4, '0', 2, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 57.64, 3, 'ok', NULL, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 2, 7, 11, 1),
	(13, 3, '0', 2, '', 3, 'human-3', 'human', '', NULL, NULL, NULL, 3, 'skipped', NULL, NULL, NULL, 2, 7, 1, 1),
	(20, 1, '0', 2, '', 1, 'human-1', 'human', '', NULL, NULL, 59.4, 3, 'ok', NULL, 0.072, NULL, 2, 7, 8, 1),
	(19, 2, '0', 2, '', 2, 'human-2', 'human', '', NULL, NULL, 59.4, 3, 'ok', NULL, 0.08, NULL, 2, 7, 7, 1),
	(1, 3, '0', 1, '', 3, 'human-3', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1299.2332653061226, 0.039, NULL, 1, 5, 1, 1),
	(7, 2, '0', 1, '', 2, 'human-2', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1299.2332653061226, 0.074, NULL, 1, 5, 7, 1),
	(8, 1, '0', 1, '', 1, 'human-1', 'human', '', NULL, NULL, 58.7, 2, 'ok', 1299.2332653061226, 0.056, NULL, 1, 5, 8, 1),
	(11, 4, '0', 1, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 51.61, 2, 'ok', 0, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 1, 5, 11, 1),
	(25, 3, '0', 3, '', 3, 'human-3', 'human', '', NULL, NULL, NULL, 4, 'skipped', NULL, NULL, NULL, 3, 9, 1, 1),
	(31, 2, '0', 3, '', 2, 'human-2', 'human', '', NULL, NULL, NULL, 4, 'pending', NULL, NULL, NULL, 3, 9, 7, 1),
	(35, 4, '0', 3, '', 4, 'llm-4', 'llm', 'fake-model', 1, 1, 58.21, 4, 'ok', NULL, 0.002, '"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."', 3, 9, 11, 1),
	(32, 1, '0', 3, '', 1, 'human-1', 'human', '', NULL, NULL, 60.1, 4, 'ok', NULL, 0.041, NULL, 3, 9, 8, 1);
INSERT INTO public.market_run VALUES
	(1, 1, 1, 'sa877cd3f', '2027-01-04T15:27:57.417+00:00', '{"name":"study","seed":1,"replications":3,"first_replication":1,"treatments":[{"label":"bubble, 3 human + 1 fake-model","tag":"","periods":4,"law":{"kind":"bubble","shock_sd":0.0,"shocks":"independent","shock_series":[],"max_first_forecast":100.0,"max_forecast":1000.0},"blocks":[{"count":3,"seat":{"kind":"human"}},{"count":1,"seat":{"kind":"llm","model":"fake-model","temperature":1.0,"memory":1,"memory_unit":"exchanges","history_order":"newest_first","join_system_messages":true,"persona":"","persona_pool":[],"reasoning_effort":null,"reply_format":"schema","token_limit":null,"send_seed":true,"extra":{},"base_url":"http://127.0.0.1:45049/v1","api_key_env":null,"token_limit_field":null,"input_price":null,"output_price":null}}],"wording":{"people":null,"models":[]},"disclosure":"exact","standin":{"kind":"rule","rule":"naive","alpha1":null,"alpha2":null,"beta":null,"noise_sd":0.0,"forecaster":null}}],"run":{"concurrency":256,"budget_usd":null,"call_timeout_seconds":120.0,"retries":10},"session":{"intro":true,"quiz":true,"questionnaire":true,"consent":null,"debriefing":null,"timeout_seconds":null,"min_period_seconds":0.0,"labels":[],"completion_url":null,"currency":"EUR","points_per_unit":2600.0,"show_up_fee":5.0,"round_up_to":0.01}}');
INSERT INTO public.market_seat VALUES
	(4, 1, 10, 4, false, NULL, true, NULL, false),
	(8, 2, 11, 4, false, NULL, true, NULL, false),
	(11, 3, 4, 3, true, NULL, false, NULL, false),
	(12, 3, 12, 4, false, NULL, true, NULL, false),
	(1, 1, 5, 1, true, true, true, NULL, false),
	(2, 1, 2, 2, true, true, true, NULL, false),
	(3, 1, 3, 3, true, true, true, 3, true),
	(5, 2, 8, 1, true, true, true, NULL, false),
	(6, 2, 7, 2, true, true, true, NULL, false),
	(7, 2, 1, 3, true, true, true, 2, false),
	(9, 3, 6, 1, true, true, true, NULL, false),
	(10, 3, 9, 2, true, true, false, NULL, false);
INSERT INTO public.market_subsession VALUES
	(1, 1, 1),
	(2, 2, 1),
	(3, 3, 1),
	(4, 4, 1);
INSERT INTO public.otree_pagetimebatch VALUES
	(1, 'cm94avgv,5,wy4wyoe5,0,,InitializeParticipant,1799076477,1,0,0
');
INSERT INTO public.otree_participant VALUES
	(4, 'gAR9lC4=
', 1, NULL, 4, '0', '', NULL, NULL, NULL, 0, '[]', '1cd0lc0y', 'cm94avgv', false, NULL, NULL, false, NULL, NULL, NULL, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(3, 'gAR9lC4=
', 1, NULL, 3, '1.00', '', '2027-01-04 15:27:57.661210', NULL, NULL, 13, '[]', 'v27uxem8', 'cm94avgv', true, 1799076478, 1799076478, false, 'Result', 'payment', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(10, 'gAR9lC4=
', 1, NULL, 10, '0', '', NULL, NULL, NULL, 16, '[]', '0bi8p31o', 'cm94avgv', true, 1799076478, NULL, false, 'Forecast', 'market', 4, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(12, 'gAR9lC4=
', 1, NULL, 12, '0', '', NULL, NULL, NULL, 4, '[]', '547rp03o', 'cm94avgv', true, 1799076477, NULL, false, 'Lobby', 'intro', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(2, 'gAR9lC4=
', 1, NULL, 2, '1.00', '', '2027-01-04 15:27:57.646436', NULL, NULL, 14, '[]', 'odyrmlb5', 'cm94avgv', true, 1799076478, 1799076478, false, 'Questionnaire', 'payment', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(5, 'gAR9lC4=
', 1, NULL, 5, '1.50', '', '2027-01-04 15:27:57.616216', NULL, NULL, 15, '[]', 'wy4wyoe5', 'cm94avgv', true, 1799076479, 1799076479, false, 'Payment', 'payment', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(1, 'gAR9lC4=
', 1, NULL, 1, '0', '', '2027-01-04 15:27:57.704818', NULL, NULL, 13, '[]', 'b3ijgnsr', 'cm94avgv', true, 1799076479, 1799076479, false, 'Result', 'payment', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(7, 'gAR9lC4=
', 1, NULL, 7, '0', '', '2027-01-04 15:27:57.690785', NULL, NULL, 9, '[]', '4suxjdtq', 'cm94avgv', true, 1799076479, 1799076479, false, 'Forecast', 'market', 3, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(11, 'gAR9lC4=
', 1, NULL, 11, '0', '', NULL, NULL, NULL, 10, '[]', '7es6n6ao', 'cm94avgv', true, 1799076479, NULL, false, 'Wait', 'market', 3, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(8, 'gAR9lC4=
', 1, NULL, 8, '0', '', '2027-01-04 15:27:57.676328', NULL, NULL, 10, '[]', 'vy5ozu8f', 'cm94avgv', true, 1799076479, 1799076479, false, 'Wait', 'market', 3, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(6, 'gAR9lC4=
', 1, NULL, 6, '0', '', '2027-01-04 15:27:57.718586', NULL, NULL, 4, '[]', '6d9mnrx0', 'cm94avgv', true, 1799076479, 1799076479, false, 'Lobby', 'intro', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL),
	(9, 'gAR9lC4=
', 1, NULL, 9, '0', '', '2027-01-04 15:27:57.732329', NULL, NULL, 3, '[]', 'o7r1kcve', 'cm94avgv', true, 1799076479, 1799076479, false, 'Quiz', 'intro', 1, NULL, 15, false, false, NULL, NULL, false, false, NULL, NULL);
INSERT INTO public.otree_session VALUES
	(1, 'gAR9lC4=
', 'gASV9wAAAAAAAAB9lCiMFW51bV9kZW1vX3BhcnRpY2lwYW50c5RLBowRcGFydGljaXBhdGlvbl9mZWWUjA5vdHJlZS5jdXJyZW5jeZSMEVJlYWxXb3JsZEN1cnJlbmN5lJOUjAQ1LjAwlIWUUpSMHXJlYWxfd29ybGRfY3VycmVuY3lfcGVyX3BvaW50lEc/8AAAAAAAAIwEbmFtZZSMBXN0dWR5lIwMZGlzcGxheV9uYW1llIwRTWFya2V0IGV4cGVyaW1lbnSUjAxhcHBfc2VxdWVuY2WUXZQojAVpbnRyb5SMBm1hcmtldJSMB3BheW1lbnSUZYwDZG9jlIwAlHUu
', '', 'cm94avgv', NULL, NULL, false, true, NULL, '', false, NULL, 'tipigolu', false, 'market', '4', 12, 1799076477);
INSERT INTO public.payment_group VALUES
	(1, 1, 1, 1, 1);
INSERT INTO public.payment_player VALUES
	(1, 1, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 1, 1),
	(2, 2, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 2, 1),
	(3, 3, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 3, 1),
	(4, 4, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 4, 1),
	(6, 6, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 6, 1),
	(7, 7, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 7, 1),
	(8, 8, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 8, 1),
	(9, 9, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 9, 1),
	(10, 10, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 10, 1),
	(11, 11, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 11, 1),
	(12, 12, '0', 1, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, 12, 1),
	(5, 5, '0', 1, '', '=Folgte dem Trend, größtenteils.', NULL, 23, 'Female', NULL, NULL, '', 1, 1, 5, 1);
INSERT INTO public.payment_subsession VALUES
	(1, 1, 1);
SELECT pg_catalog.setval('public.intro_group_id_seq', 1, true);
SELECT pg_catalog.setval('public.intro_player_id_seq', 12, true);
SELECT pg_catalog.setval('public.intro_subsession_id_seq', 1, true);
SELECT pg_catalog.setval('public.market_call_id_seq', 7, true);
SELECT pg_catalog.setval('public.market_group_id_seq', 12, true);
SELECT pg_catalog.setval('public.market_market_id_seq', 3, true);
SELECT pg_catalog.setval('public.market_player_id_seq', 48, true);
SELECT pg_catalog.setval('public.market_run_id_seq', 1, true);
SELECT pg_catalog.setval('public.market_seat_id_seq', 12, true);
SELECT pg_catalog.setval('public.market_subsession_id_seq', 4, true);
SELECT pg_catalog.setval('public.otree_chatmessage_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_completedgbatwaitpage_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_completedgroupwaitpage_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_completedsubsessionwaitpage_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_pagetimebatch_id_seq', 1, true);
SELECT pg_catalog.setval('public.otree_participant_id_seq', 12, true);
SELECT pg_catalog.setval('public.otree_participantvarsfromrest_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_roomtosession_id_seq', 1, false);
SELECT pg_catalog.setval('public.otree_session_id_seq', 1, true);
SELECT pg_catalog.setval('public.otree_taskqueuemessage_id_seq', 1, false);
SELECT pg_catalog.setval('public.payment_group_id_seq', 1, true);
SELECT pg_catalog.setval('public.payment_player_id_seq', 12, true);
SELECT pg_catalog.setval('public.payment_subsession_id_seq', 1, true);
ALTER TABLE ONLY public.intro_group
    ADD CONSTRAINT intro_group_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.intro_player
    ADD CONSTRAINT intro_player_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.intro_subsession
    ADD CONSTRAINT intro_subsession_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_call
    ADD CONSTRAINT market_call_call_id_key UNIQUE (call_id);
ALTER TABLE ONLY public.market_call
    ADD CONSTRAINT market_call_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_group
    ADD CONSTRAINT market_group_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_market
    ADD CONSTRAINT market_market_name_key UNIQUE (name);
ALTER TABLE ONLY public.market_market
    ADD CONSTRAINT market_market_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_player
    ADD CONSTRAINT market_player_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_run
    ADD CONSTRAINT market_run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_seat
    ADD CONSTRAINT market_seat_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.market_subsession
    ADD CONSTRAINT market_subsession_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_chatmessage
    ADD CONSTRAINT otree_chatmessage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_completedgbatwaitpage
    ADD CONSTRAINT otree_completedgbatwaitpage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_completedgroupwaitpage
    ADD CONSTRAINT otree_completedgroupwaitpage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_completedsubsessionwaitpage
    ADD CONSTRAINT otree_completedsubsessionwaitpage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_pagetimebatch
    ADD CONSTRAINT otree_pagetimebatch_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_participant
    ADD CONSTRAINT otree_participant_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_participantvarsfromrest
    ADD CONSTRAINT otree_participantvarsfromrest_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_roomtosession
    ADD CONSTRAINT otree_roomtosession_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_roomtosession
    ADD CONSTRAINT otree_roomtosession_room_name_key UNIQUE (room_name);
ALTER TABLE ONLY public.otree_session
    ADD CONSTRAINT otree_session_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.otree_taskqueuemessage
    ADD CONSTRAINT otree_taskqueuemessage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.payment_group
    ADD CONSTRAINT payment_group_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.payment_player
    ADD CONSTRAINT payment_player_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.payment_subsession
    ADD CONSTRAINT payment_subsession_pkey PRIMARY KEY (id);
CREATE INDEX ix_intro_group_id_in_subsession ON public.intro_group USING btree (id_in_subsession);
CREATE INDEX ix_intro_group_round_number ON public.intro_group USING btree (round_number);
CREATE INDEX ix_intro_player_id_in_group ON public.intro_player USING btree (id_in_group);
CREATE INDEX ix_intro_player_round_number ON public.intro_player USING btree (round_number);
CREATE INDEX ix_intro_subsession_round_number ON public.intro_subsession USING btree (round_number);
CREATE INDEX ix_market_call_run_id ON public.market_call USING btree (run_id);
CREATE INDEX ix_market_call_seat_id ON public.market_call USING btree (seat_id);
CREATE INDEX ix_market_group_id_in_subsession ON public.market_group USING btree (id_in_subsession);
CREATE INDEX ix_market_group_round_number ON public.market_group USING btree (round_number);
CREATE INDEX ix_market_market_run_id ON public.market_market USING btree (run_id);
CREATE INDEX ix_market_player_id_in_group ON public.market_player USING btree (id_in_group);
CREATE INDEX ix_market_player_round_number ON public.market_player USING btree (round_number);
CREATE INDEX ix_market_run_session_id ON public.market_run USING btree (session_id);
CREATE INDEX ix_market_seat_market_id ON public.market_seat USING btree (market_id);
CREATE INDEX ix_market_seat_participant_id ON public.market_seat USING btree (participant_id);
CREATE INDEX ix_market_subsession_round_number ON public.market_subsession USING btree (round_number);
CREATE INDEX ix_otree_participant__index_in_pages ON public.otree_participant USING btree (_index_in_pages);
CREATE UNIQUE INDEX ix_otree_participant_code ON public.otree_participant USING btree (code);
CREATE INDEX ix_otree_participant_visited ON public.otree_participant USING btree (visited);
CREATE INDEX ix_otree_session__anonymous_code ON public.otree_session USING btree (_anonymous_code);
CREATE INDEX ix_otree_session_archived ON public.otree_session USING btree (archived);
CREATE UNIQUE INDEX ix_otree_session_code ON public.otree_session USING btree (code);
CREATE INDEX ix_payment_group_id_in_subsession ON public.payment_group USING btree (id_in_subsession);
CREATE INDEX ix_payment_group_round_number ON public.payment_group USING btree (round_number);
CREATE INDEX ix_payment_player_id_in_group ON public.payment_player USING btree (id_in_group);
CREATE INDEX ix_payment_player_round_number ON public.payment_player USING btree (round_number);
CREATE INDEX ix_payment_subsession_round_number ON public.payment_subsession USING btree (round_number);
CREATE INDEX market_group_history ON public.market_group USING btree (market, round_number);
CREATE INDEX market_player_group ON public.market_player USING btree (group_id);
CREATE INDEX market_player_history ON public.market_player USING btree (participant_id, round_number);
CREATE INDEX market_player_status ON public.market_player USING btree (status);
ALTER TABLE ONLY public.intro_group
    ADD CONSTRAINT intro_group_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.intro_group
    ADD CONSTRAINT intro_group_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.intro_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.intro_player
    ADD CONSTRAINT intro_player_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.intro_group(id);
ALTER TABLE ONLY public.intro_player
    ADD CONSTRAINT intro_player_participant_id_fkey FOREIGN KEY (participant_id) REFERENCES public.otree_participant(id);
ALTER TABLE ONLY public.intro_player
    ADD CONSTRAINT intro_player_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.intro_player
    ADD CONSTRAINT intro_player_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.intro_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.intro_subsession
    ADD CONSTRAINT intro_subsession_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_call
    ADD CONSTRAINT market_call_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.market_run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_call
    ADD CONSTRAINT market_call_seat_id_fkey FOREIGN KEY (seat_id) REFERENCES public.market_seat(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_group
    ADD CONSTRAINT market_group_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_group
    ADD CONSTRAINT market_group_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.market_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_market
    ADD CONSTRAINT market_market_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.market_run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_player
    ADD CONSTRAINT market_player_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.market_group(id);
ALTER TABLE ONLY public.market_player
    ADD CONSTRAINT market_player_participant_id_fkey FOREIGN KEY (participant_id) REFERENCES public.otree_participant(id);
ALTER TABLE ONLY public.market_player
    ADD CONSTRAINT market_player_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_player
    ADD CONSTRAINT market_player_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.market_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_run
    ADD CONSTRAINT market_run_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_seat
    ADD CONSTRAINT market_seat_market_id_fkey FOREIGN KEY (market_id) REFERENCES public.market_market(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_seat
    ADD CONSTRAINT market_seat_participant_id_fkey FOREIGN KEY (participant_id) REFERENCES public.otree_participant(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.market_subsession
    ADD CONSTRAINT market_subsession_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_chatmessage
    ADD CONSTRAINT otree_chatmessage_participant_id_fkey FOREIGN KEY (participant_id) REFERENCES public.otree_participant(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_completedgbatwaitpage
    ADD CONSTRAINT otree_completedgbatwaitpage_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_completedgroupwaitpage
    ADD CONSTRAINT otree_completedgroupwaitpage_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_completedsubsessionwaitpage
    ADD CONSTRAINT otree_completedsubsessionwaitpage_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_participant
    ADD CONSTRAINT otree_participant_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.otree_roomtosession
    ADD CONSTRAINT otree_roomtosession_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payment_group
    ADD CONSTRAINT payment_group_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payment_group
    ADD CONSTRAINT payment_group_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.payment_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payment_player
    ADD CONSTRAINT payment_player_group_id_fkey FOREIGN KEY (group_id) REFERENCES public.payment_group(id);
ALTER TABLE ONLY public.payment_player
    ADD CONSTRAINT payment_player_participant_id_fkey FOREIGN KEY (participant_id) REFERENCES public.otree_participant(id);
ALTER TABLE ONLY public.payment_player
    ADD CONSTRAINT payment_player_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payment_player
    ADD CONSTRAINT payment_player_subsession_id_fkey FOREIGN KEY (subsession_id) REFERENCES public.payment_subsession(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.payment_subsession
    ADD CONSTRAINT payment_subsession_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.otree_session(id) ON DELETE CASCADE;
