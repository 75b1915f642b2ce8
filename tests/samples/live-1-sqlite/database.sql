BEGIN TRANSACTION;
CREATE TABLE intro_group (
	id INTEGER NOT NULL, 
	id_in_subsession INTEGER, 
	round_number INTEGER, 
	subsession_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES intro_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "intro_group" VALUES(1,1,1,1,1);
CREATE TABLE intro_player (
	id INTEGER NOT NULL, 
	id_in_group INTEGER, 
	_payoff TEXT, 
	round_number INTEGER, 
	_role VARCHAR NOT NULL, 
	quiz_mistakes INTEGER, 
	subsession_id INTEGER, 
	group_id INTEGER, 
	participant_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES intro_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(group_id) REFERENCES intro_group (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "intro_player" VALUES(1,1,'0',1,'',5,1,1,1,1);
INSERT INTO "intro_player" VALUES(2,2,'0',1,'',5,1,1,2,1);
INSERT INTO "intro_player" VALUES(3,3,'0',1,'',5,1,1,3,1);
INSERT INTO "intro_player" VALUES(4,4,'0',1,'',NULL,1,1,4,1);
INSERT INTO "intro_player" VALUES(5,5,'0',1,'',5,1,1,5,1);
INSERT INTO "intro_player" VALUES(6,6,'0',1,'',5,1,1,6,1);
INSERT INTO "intro_player" VALUES(7,7,'0',1,'',5,1,1,7,1);
INSERT INTO "intro_player" VALUES(8,8,'0',1,'',5,1,1,8,1);
INSERT INTO "intro_player" VALUES(9,9,'0',1,'',NULL,1,1,9,1);
INSERT INTO "intro_player" VALUES(10,10,'0',1,'',NULL,1,1,10,1);
INSERT INTO "intro_player" VALUES(11,11,'0',1,'',NULL,1,1,11,1);
INSERT INTO "intro_player" VALUES(12,12,'0',1,'',NULL,1,1,12,1);
CREATE TABLE intro_subsession (
	id INTEGER NOT NULL, 
	round_number INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "intro_subsession" VALUES(1,1,1);
CREATE TABLE market_call (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	seat_id INTEGER NOT NULL, 
	call_id VARCHAR(200), 
	period INTEGER, 
	status VARCHAR(10000), 
	record TEXT, 
	problem TEXT, 
	warning TEXT, 
	tokens INTEGER, 
	cost_usd FLOAT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(run_id) REFERENCES market_run (id) ON DELETE CASCADE, 
	FOREIGN KEY(seat_id) REFERENCES market_seat (id) ON DELETE CASCADE, 
	UNIQUE (call_id)
);
INSERT INTO "market_call" VALUES(1,1,4,'466411dec77b450684e92205d658f27f',1,'ok','{"id":"466411dec77b450684e92205d658f27f","market":"sa71aed0f-bubble-fbddc5119e-r1","seat":4,"period":1,"attempt":1,"history":"643d5437104296e2","time":"2027-01-04T15:26:46.483+00:00","seconds":0.059,"status":"ok","problem":"","warning":"","forecast":62.69,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 62.69}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":684,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965974630,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 62.69}\"}}], \"usage\": {\"prompt_tokens\": 684, \"completion_tokens\": 60, \"total_tokens\": 744}}"}',NULL,NULL,744,NULL);
INSERT INTO "market_call" VALUES(2,1,4,'cb191087cf0f4d9b9060c8b83ef0bb84',2,'ok','{"id":"cb191087cf0f4d9b9060c8b83ef0bb84","market":"sa71aed0f-bubble-fbddc5119e-r1","seat":4,"period":2,"attempt":1,"history":"a66585ca1cf66b95","time":"2027-01-04T15:26:46.574+00:00","seconds":0.003,"status":"ok","problem":"","warning":"","forecast":59.16,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 59.16}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":775,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965975142,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 62.69}"},{"role":"user","content":"This is period 2.\n```market prices: [59.71]; your predictions: [62.69]; Total earnings: 0 points```\nPredict the price of period 3."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 59.16}\"}}], \"usage\": {\"prompt_tokens\": 775, \"completion_tokens\": 60, \"total_tokens\": 835}}"}',NULL,NULL,835,NULL);
INSERT INTO "market_call" VALUES(3,1,4,'96c53a194d594d25895c5cfca2020308',3,'ok','{"id":"96c53a194d594d25895c5cfca2020308","market":"sa71aed0f-bubble-fbddc5119e-r1","seat":4,"period":3,"attempt":1,"history":"e990d7d3dcf5ba98","time":"2027-01-04T15:26:46.702+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":60.26,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.26}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":780,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965975654,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 2.\n```market prices: [59.71]; your predictions: [62.69]; Total earnings: 0 points```\nPredict the price of period 3."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 59.16}"},{"role":"user","content":"This is period 3.\n```market prices: [59.35, 59.71]; your predictions: [59.16, 62.69]; Total earnings: 1004 points```\nPredict the price of period 4."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 60.26}\"}}], \"usage\": {\"prompt_tokens\": 780, \"completion_tokens\": 60, \"total_tokens\": 840}}"}',NULL,NULL,840,NULL);
INSERT INTO "market_call" VALUES(4,1,4,'011f9aaffa494bfc95f03f438b8ca081',4,'ok','{"id":"011f9aaffa494bfc95f03f438b8ca081","market":"sa71aed0f-bubble-fbddc5119e-r1","seat":4,"period":4,"attempt":1,"history":"ada61b890b58aab0","time":"2027-01-04T15:26:46.822+00:00","seconds":0.004,"status":"ok","problem":"","warning":"","forecast":60.22,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.22}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":788,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":965976166,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 3.\n```market prices: [59.35, 59.71]; your predictions: [59.16, 62.69]; Total earnings: 1004 points```\nPredict the price of period 4."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 60.26}"},{"role":"user","content":"This is period 4.\n```market prices: [59.95, 59.35, 59.71]; your predictions: [60.26, 59.16, 62.69]; Total earnings: 2287 points```\nPredict the price of period 5."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 60.22}\"}}], \"usage\": {\"prompt_tokens\": 788, \"completion_tokens\": 60, \"total_tokens\": 848}}"}',NULL,NULL,848,NULL);
INSERT INTO "market_call" VALUES(5,1,8,'e1e18cea8529443badf788d8b5438811',1,'ok','{"id":"e1e18cea8529443badf788d8b5438811","market":"sa71aed0f-bubble-fbddc5119e-r2","seat":4,"period":1,"attempt":1,"history":"643d5437104296e2","time":"2027-01-04T15:26:47.364+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":51.61,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 51.61}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":684,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672216965,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 51.61}\"}}], \"usage\": {\"prompt_tokens\": 684, \"completion_tokens\": 60, \"total_tokens\": 744}}"}',NULL,NULL,744,NULL);
INSERT INTO "market_call" VALUES(6,1,8,'6444e22d1e1244df8cc5bd00d334688f',2,'ok','{"id":"6444e22d1e1244df8cc5bd00d334688f","market":"sa71aed0f-bubble-fbddc5119e-r2","seat":4,"period":2,"attempt":1,"history":"d7c760bc33d70a23","time":"2027-01-04T15:26:47.470+00:00","seconds":0.001,"status":"ok","problem":"","warning":"","forecast":57.64,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 57.64}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":775,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672217477,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 1, so there are no earlier prices or predictions. Predict the price of period 2. Make a guess between 1 and 100."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 51.61}"},{"role":"user","content":"This is period 2.\n```market prices: [57.07]; your predictions: [51.61]; Total earnings: 0 points```\nPredict the price of period 3."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 57.64}\"}}], \"usage\": {\"prompt_tokens\": 775, \"completion_tokens\": 60, \"total_tokens\": 835}}"}',NULL,NULL,835,NULL);
INSERT INTO "market_call" VALUES(7,1,8,'f15add4e674748aaa3376a8c8e20557d',3,'ok','{"id":"f15add4e674748aaa3376a8c8e20557d","market":"sa71aed0f-bubble-fbddc5119e-r2","seat":4,"period":3,"attempt":1,"history":"5e8c4ae8f67b2992","time":"2027-01-04T15:26:47.609+00:00","seconds":0.002,"status":"ok","problem":"","warning":"","forecast":58.21,"reasoning":"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.","reply":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 58.21}","model":"fake-model-fake","fingerprint":"fp_fake","prompt_tokens":779,"completion_tokens":60,"cost_usd":null,"http_status":200,"request":{"model":"fake-model","temperature":1.0,"response_format":{"type":"json_schema","json_schema":{"name":"forecast","strict":true,"schema":{"type":"object","properties":{"reasoning":{"type":"string"},"predictedValue":{"type":"number"}},"required":["reasoning","predictedValue"],"additionalProperties":false}}},"seed":1672217989,"messages":[{"role":"system","content":"Your role. You work as the advisor to a pension fund. Every period the fund divides its money between a bank account that pays 5% interest per period and a share that pays a dividend of 3 per period on average. Dividing it well takes a good forecast of what the share will cost one period later. You will give the pension fund such a forecast in each of 4 consecutive periods. The closer your forecasts come to the actual prices, the more you earn.\n\nThe market. Supply and demand set the share''s price. The number of shares is fixed. Demand comes from a few large pension funds, each with one advisor. The higher the price a fund is told to expect for the next period, the more shares it wants in the current one.\n\nThe price. The price goes up when total demand exceeds total supply, and down when total supply exceeds total demand.\n\nYour forecasts. An advisor has one task: to forecast the price as accurately as possible, every period. Prices are never negative, and a forecast must be above 0. Your first forecast can be at most 100, and later ones at most 1000. You may use up to two decimals.\n\nYou always forecast 2 periods beyond the last price you know. In period 1 you forecast the price of period 2. Once every advisor has done so, the price of period 1 is announced. In period 2 you forecast the price of period 3, and this continues up to period 4. Your earnings for a forecast are worked out when the price it was about is announced, from the difference between the two. No price is announced after period 4, so a forecast about a later period earns nothing.\n\nWhen you make a forecast you know the prices of all earlier periods, all of your own earlier forecasts, and your total earnings so far.\n\nYour earnings. Nothing but the accuracy of your forecasts decides how many points you earn. Each period, a smaller gap between your forecast and the price adds more to your total.\n\nWho takes part. Your market has 4 advisors, including you. Of these 4, 3 are people taking part in this experiment and 1 is an AI language model. If a person leaves or stops responding, a computer program that follows a fixed rule may take their place.\n\nThe data you receive. From period 2 on, each message lists the market prices so far, your predictions so far and your total earnings. Both lists run from the newest to the oldest. Your oldest prediction is about period 2; the oldest price is period 1''s.\n\nHow to reply. Reply with one JSON object and no other text. It has two keys, in this order: \"reasoning\", 30 to 50 words on how and why you arrive at your forecast, and \"predictedValue\", your forecast as a number."},{"role":"user","content":"This is period 2.\n```market prices: [57.07]; your predictions: [51.61]; Total earnings: 0 points```\nPredict the price of period 3."},{"role":"assistant","content":"{\"reasoning\": \"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\", \"predictedValue\": 57.64}"},{"role":"user","content":"This is period 3.\n```market prices: [58.87, 57.07]; your predictions: [57.64, 51.61]; Total earnings: 0 points```\nPredict the price of period 4."}]},"response":"{\"id\": \"fake\", \"object\": \"chat.completion\", \"created\": 0, \"model\": \"fake-model-fake\", \"system_fingerprint\": \"fp_fake\", \"choices\": [{\"index\": 0, \"finish_reason\": \"stop\", \"message\": {\"role\": \"assistant\", \"content\": \"{\\\"reasoning\\\": \\\"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far.\\\", \\\"predictedValue\\\": 58.21}\"}}], \"usage\": {\"prompt_tokens\": 779, \"completion_tokens\": 60, \"total_tokens\": 839}}"}',NULL,NULL,839,NULL);
CREATE TABLE market_group (
	id INTEGER NOT NULL, 
	id_in_subsession INTEGER, 
	round_number INTEGER, 
	market VARCHAR(10000), 
	treatment VARCHAR(10000), 
	market_kind VARCHAR(10000), 
	law TEXT, 
	price FLOAT, 
	fundamental FLOAT, 
	shock FLOAT, 
	n_forecasts INTEGER, 
	mean_forecast FLOAT, 
	subsession_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES market_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "market_group" VALUES(1,1,1,'sa71aed0f-bubble-fbddc5119e-r1','bubble, 3 human + 1 fake-model','bubble','',59.71,60.0,0.0,4,5.96975000000000051176e+01,1,1);
INSERT INTO "market_group" VALUES(2,1,2,'sa71aed0f-bubble-fbddc5119e-r1','bubble, 3 human + 1 fake-model','bubble','',59.35,60.0,0.0,3,5.9319999999999993177e+01,2,1);
INSERT INTO "market_group" VALUES(3,1,3,'sa71aed0f-bubble-fbddc5119e-r1','bubble, 3 human + 1 fake-model','bubble','',59.95,60.0,0.0,4,59.9525,3,1);
INSERT INTO "market_group" VALUES(4,1,4,'sa71aed0f-bubble-fbddc5119e-r1','bubble, 3 human + 1 fake-model','bubble','',60.42,60.0,0.0,4,6.04424999999999954533e+01,4,1);
INSERT INTO "market_group" VALUES(5,2,1,'sa71aed0f-bubble-fbddc5119e-r2','bubble, 3 human + 1 fake-model','bubble','',57.07,60.0,0.0,4,56.9275,1,1);
INSERT INTO "market_group" VALUES(6,3,1,'sa71aed0f-bubble-fbddc5119e-r3','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,1,1);
INSERT INTO "market_group" VALUES(7,2,2,'sa71aed0f-bubble-fbddc5119e-r2','bubble, 3 human + 1 fake-model','bubble','',58.87,60.0,0.0,3,5.88133333333333325771e+01,2,1);
INSERT INTO "market_group" VALUES(8,3,2,'sa71aed0f-bubble-fbddc5119e-r3','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,2,1);
INSERT INTO "market_group" VALUES(9,2,3,'sa71aed0f-bubble-fbddc5119e-r2','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,3,1);
INSERT INTO "market_group" VALUES(10,3,3,'sa71aed0f-bubble-fbddc5119e-r3','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,3,1);
INSERT INTO "market_group" VALUES(11,2,4,'sa71aed0f-bubble-fbddc5119e-r2','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,4,1);
INSERT INTO "market_group" VALUES(12,3,4,'sa71aed0f-bubble-fbddc5119e-r3','bubble, 3 human + 1 fake-model','bubble','',NULL,NULL,NULL,NULL,NULL,4,1);
CREATE TABLE market_market (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	name VARCHAR(200), 
	period INTEGER, 
	opened_at FLOAT, 
	due_at FLOAT, 
	ended BOOLEAN, 
	stop_reason VARCHAR(10000), 
	PRIMARY KEY (id), 
	FOREIGN KEY(run_id) REFERENCES market_run (id) ON DELETE CASCADE, 
	UNIQUE (name), 
	CHECK (ended IN (0, 1))
);
INSERT INTO "market_market" VALUES(1,1,'sa71aed0f-bubble-fbddc5119e-r1',4,1.79907640680486035343e+09,NULL,1,NULL);
INSERT INTO "market_market" VALUES(2,1,'sa71aed0f-bubble-fbddc5119e-r2',3,1799076407.59428,NULL,0,NULL);
INSERT INTO "market_market" VALUES(3,1,'sa71aed0f-bubble-fbddc5119e-r3',0,NULL,NULL,0,NULL);
CREATE TABLE market_player (
	id INTEGER NOT NULL, 
	id_in_group INTEGER, 
	_payoff TEXT, 
	round_number INTEGER, 
	_role VARCHAR NOT NULL, 
	seat INTEGER, 
	occupant VARCHAR(10000), 
	seat_kind VARCHAR(10000), 
	model VARCHAR(10000), 
	temperature FLOAT, 
	memory INTEGER, 
	forecast FLOAT, 
	target_period INTEGER, 
	status VARCHAR(10000), 
	points FLOAT, 
	seconds FLOAT, 
	_reasoning TEXT, 
	subsession_id INTEGER, 
	group_id INTEGER, 
	participant_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES market_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(group_id) REFERENCES market_group (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "market_player" VALUES(1,3,'0',1,'',3,'human-3','human','',NULL,NULL,58.7,2,'ok',1.29923326530612257554e+03,0.063,NULL,1,5,1,1);
INSERT INTO "market_player" VALUES(2,2,'0',1,'',2,'human-2','human','',NULL,NULL,58.7,2,'ok',1.288790816326530603e+03,0.135,NULL,1,1,2,1);
INSERT INTO "market_player" VALUES(3,3,'0',1,'',3,'human-3','human','',NULL,NULL,58.7,2,'ok',1.288790816326530603e+03,0.074,NULL,1,1,3,1);
INSERT INTO "market_player" VALUES(4,3,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,1,6,4,1);
INSERT INTO "market_player" VALUES(5,1,'0',1,'',1,'human-1','human','',NULL,NULL,58.7,2,'ok',1.288790816326530603e+03,0.107,NULL,1,1,5,1);
INSERT INTO "market_player" VALUES(6,1,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,1,6,6,1);
INSERT INTO "market_player" VALUES(7,2,'0',1,'',2,'human-2','human','',NULL,NULL,58.7,2,'ok',1.29923326530612257554e+03,0.107,NULL,1,5,7,1);
INSERT INTO "market_player" VALUES(8,1,'0',1,'',1,'human-1','human','',NULL,NULL,58.7,2,'ok',1.29923326530612257554e+03,0.091,NULL,1,5,8,1);
INSERT INTO "market_player" VALUES(9,2,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,1,6,9,1);
INSERT INTO "market_player" VALUES(10,4,'0',1,'',4,'llm-4','llm','fake-model',1.0,1,62.69,2,'ok',1.00403510204081703707e+03,0.059,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',1,1,10,1);
INSERT INTO "market_player" VALUES(11,4,'0',1,'',4,'llm-4','llm','fake-model',1.0,1,51.61,2,'ok',0.0,0.002,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',1,5,11,1);
INSERT INTO "market_player" VALUES(12,4,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,1,6,12,1);
INSERT INTO "market_player" VALUES(13,3,'0',2,'',3,'human-3','human','',NULL,NULL,NULL,3,'skipped',NULL,NULL,NULL,2,7,1,1);
INSERT INTO "market_player" VALUES(14,2,'0',2,'',2,'human-2','human','',NULL,NULL,NULL,3,'skipped',0.0,NULL,NULL,2,2,2,1);
INSERT INTO "market_player" VALUES(15,3,'0',2,'',3,'human-3','human','',NULL,NULL,59.4,3,'ok',1.2919744897959183163e+03,0.131,NULL,2,2,3,1);
INSERT INTO "market_player" VALUES(16,3,'0',2,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,2,8,4,1);
INSERT INTO "market_player" VALUES(17,1,'0',2,'',1,'human-1','human','',NULL,NULL,59.4,3,'ok',1.2919744897959183163e+03,0.12,NULL,2,2,5,1);
INSERT INTO "market_player" VALUES(18,1,'0',2,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,2,8,6,1);
INSERT INTO "market_player" VALUES(19,2,'0',2,'',2,'human-2','human','',NULL,NULL,59.4,3,'ok',NULL,0.142,NULL,2,7,7,1);
INSERT INTO "market_player" VALUES(20,1,'0',2,'',1,'human-1','human','',NULL,NULL,59.4,3,'ok',NULL,0.128,NULL,2,7,8,1);
INSERT INTO "market_player" VALUES(21,2,'0',2,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,2,8,9,1);
INSERT INTO "market_player" VALUES(22,4,'0',2,'',4,'llm-4','llm','fake-model',1.0,1,59.16,3,'ok',1.2834422448979589717e+03,0.003,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',2,2,10,1);
INSERT INTO "market_player" VALUES(23,4,'0',2,'',4,'llm-4','llm','fake-model',1.0,1,57.64,3,'ok',NULL,0.001,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',2,7,11,1);
INSERT INTO "market_player" VALUES(24,4,'0',2,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,2,8,12,1);
INSERT INTO "market_player" VALUES(25,3,'0',3,'',3,'human-3','human','',NULL,NULL,NULL,4,'skipped',NULL,NULL,NULL,3,9,1,1);
INSERT INTO "market_player" VALUES(26,2,'0',3,'',2,'human-2','human','',NULL,NULL,60.1,4,'ok',1.2972832653061225301e+03,0.11,NULL,3,3,2,1);
INSERT INTO "market_player" VALUES(27,3,'0',3,'',3,'rule-3-from-3','rule','naive',NULL,NULL,59.35,4,'ok',1.26962510204081627305e+03,NULL,NULL,3,3,3,1);
INSERT INTO "market_player" VALUES(28,3,'0',3,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,3,10,4,1);
INSERT INTO "market_player" VALUES(29,1,'0',3,'',1,'human-1','human','',NULL,NULL,60.1,4,'ok',1.2972832653061225301e+03,0.099,NULL,3,3,5,1);
INSERT INTO "market_player" VALUES(30,1,'0',3,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,3,10,6,1);
INSERT INTO "market_player" VALUES(31,2,'0',3,'',2,'human-2','human','',NULL,NULL,NULL,4,'pending',NULL,NULL,NULL,3,9,7,1);
INSERT INTO "market_player" VALUES(32,1,'0',3,'',1,'human-1','human','',NULL,NULL,60.1,4,'ok',NULL,0.059,NULL,3,9,8,1);
INSERT INTO "market_player" VALUES(33,2,'0',3,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,3,10,9,1);
INSERT INTO "market_player" VALUES(34,4,'0',3,'',4,'llm-4','llm','fake-model',1.0,1,60.26,4,'ok',1.29932081632653057564e+03,0.002,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',3,3,10,1);
INSERT INTO "market_player" VALUES(35,4,'0',3,'',4,'llm-4','llm','fake-model',1.0,1,58.21,4,'ok',NULL,0.002,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',3,9,11,1);
INSERT INTO "market_player" VALUES(36,4,'0',3,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,3,10,12,1);
INSERT INTO "market_player" VALUES(37,3,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,11,1,1);
INSERT INTO "market_player" VALUES(38,2,'0',4,'',2,'human-2','human','',NULL,NULL,60.8,5,'ok',NULL,0.065,NULL,4,4,2,1);
INSERT INTO "market_player" VALUES(39,3,'0',4,'',3,'rule-3-from-3','rule','naive',NULL,NULL,59.95,5,'ok',NULL,NULL,NULL,4,4,3,1);
INSERT INTO "market_player" VALUES(40,3,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,12,4,1);
INSERT INTO "market_player" VALUES(41,1,'0',4,'',1,'human-1','human','',NULL,NULL,60.8,5,'ok',NULL,0.072,NULL,4,4,5,1);
INSERT INTO "market_player" VALUES(42,1,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,12,6,1);
INSERT INTO "market_player" VALUES(43,2,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,11,7,1);
INSERT INTO "market_player" VALUES(44,1,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,11,8,1);
INSERT INTO "market_player" VALUES(45,2,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,12,9,1);
INSERT INTO "market_player" VALUES(46,4,'0',4,'',4,'llm-4','llm','fake-model',1.0,1,60.22,5,'ok',NULL,0.004,'"Recent prices have moved only a little from one period to the next, so I start from the latest price, allow for a small continuation of that movement, and keep close to what has worked so far."',4,4,10,1);
INSERT INTO "market_player" VALUES(47,4,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,11,11,1);
INSERT INTO "market_player" VALUES(48,4,'0',4,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'',NULL,NULL,NULL,4,12,12,1);
CREATE TABLE market_run (
	id INTEGER NOT NULL, 
	session_id INTEGER NOT NULL, 
	format_version INTEGER, 
	name VARCHAR(10000), 
	created VARCHAR(10000), 
	study TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "market_run" VALUES(1,1,1,'sa71aed0f','2027-01-04T15:26:45.115+00:00','{"name":"study","seed":1,"replications":3,"first_replication":1,"treatments":[{"label":"bubble, 3 human + 1 fake-model","tag":"","periods":4,"law":{"kind":"bubble","shock_sd":0.0,"shocks":"independent","shock_series":[],"max_first_forecast":100.0,"max_forecast":1000.0},"blocks":[{"count":3,"seat":{"kind":"human"}},{"count":1,"seat":{"kind":"llm","model":"fake-model","temperature":1.0,"memory":1,"memory_unit":"exchanges","history_order":"newest_first","join_system_messages":true,"persona":"","persona_pool":[],"reasoning_effort":null,"reply_format":"schema","token_limit":null,"send_seed":true,"extra":{},"base_url":"http://127.0.0.1:35545/v1","api_key_env":null,"token_limit_field":null,"input_price":null,"output_price":null}}],"wording":{"people":null,"models":[]},"disclosure":"exact","standin":{"kind":"rule","rule":"naive","alpha1":null,"alpha2":null,"beta":null,"noise_sd":0.0,"forecaster":null}}],"run":{"concurrency":256,"budget_usd":null,"call_timeout_seconds":120.0,"retries":10},"session":{"intro":true,"quiz":true,"questionnaire":true,"consent":null,"debriefing":null,"timeout_seconds":null,"min_period_seconds":0.0,"labels":[],"completion_url":null,"currency":"EUR","points_per_unit":2600.0,"show_up_fee":5.0,"round_up_to":0.01}}');
CREATE TABLE market_seat (
	id INTEGER NOT NULL, 
	market_id INTEGER NOT NULL, 
	participant_id INTEGER NOT NULL, 
	number INTEGER, 
	for_person BOOLEAN, 
	consent BOOLEAN, 
	ready BOOLEAN, 
	left_in INTEGER, 
	handed_over BOOLEAN, 
	PRIMARY KEY (id), 
	FOREIGN KEY(market_id) REFERENCES market_market (id) ON DELETE CASCADE, 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id) ON DELETE CASCADE, 
	CHECK (for_person IN (0, 1)), 
	CHECK (consent IN (0, 1)), 
	CHECK (ready IN (0, 1)), 
	CHECK (handed_over IN (0, 1))
);
INSERT INTO "market_seat" VALUES(1,1,5,1,1,1,1,NULL,0);
INSERT INTO "market_seat" VALUES(2,1,2,2,1,1,1,NULL,0);
INSERT INTO "market_seat" VALUES(3,1,3,3,1,1,1,3,1);
INSERT INTO "market_seat" VALUES(4,1,10,4,0,NULL,1,NULL,0);
INSERT INTO "market_seat" VALUES(5,2,8,1,1,1,1,NULL,0);
INSERT INTO "market_seat" VALUES(6,2,7,2,1,1,1,NULL,0);
INSERT INTO "market_seat" VALUES(7,2,1,3,1,1,1,2,0);
INSERT INTO "market_seat" VALUES(8,2,11,4,0,NULL,1,NULL,0);
INSERT INTO "market_seat" VALUES(9,3,6,1,1,1,1,NULL,0);
INSERT INTO "market_seat" VALUES(10,3,9,2,1,1,0,NULL,0);
INSERT INTO "market_seat" VALUES(11,3,4,3,1,NULL,0,NULL,0);
INSERT INTO "market_seat" VALUES(12,3,12,4,0,NULL,1,NULL,0);
CREATE TABLE market_subsession (
	id INTEGER NOT NULL, 
	round_number INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "market_subsession" VALUES(1,1,1);
INSERT INTO "market_subsession" VALUES(2,2,1);
INSERT INTO "market_subsession" VALUES(3,3,1);
INSERT INTO "market_subsession" VALUES(4,4,1);
CREATE TABLE otree_chatmessage (
	id INTEGER NOT NULL, 
	channel VARCHAR(255), 
	participant_id INTEGER, 
	nickname VARCHAR(255), 
	body TEXT, 
	timestamp FLOAT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedgbatwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	id_in_subsession INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedgroupwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	group_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedsubsessionwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_pagetimebatch (
	id INTEGER NOT NULL, 
	text TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "otree_pagetimebatch" VALUES(1,'roayp8g8,5,21pdeo4g,0,,InitializeParticipant,1799076405,1,0,0
');
CREATE TABLE otree_participant (
	id INTEGER NOT NULL, 
	_vars TEXT, 
	session_id INTEGER, 
	label VARCHAR(100), 
	id_in_session INTEGER, 
	payoff TEXT, 
	status VARCHAR(50) NOT NULL, 
	time_started_utc VARCHAR(50), 
	mturk_assignment_id VARCHAR(50), 
	mturk_worker_id VARCHAR(50), 
	_index_in_pages INTEGER, 
	_monitor_note_json VARCHAR(300), 
	code VARCHAR(16) NOT NULL, 
	_session_code VARCHAR(16), 
	visited BOOLEAN, 
	_last_page_timestamp INTEGER, 
	_last_request_timestamp INTEGER, 
	is_on_wait_page BOOLEAN, 
	_current_page_name VARCHAR(200), 
	_current_app_name VARCHAR(200), 
	_round_number INTEGER, 
	_current_form_page_url VARCHAR(500), 
	_max_page_index INTEGER, 
	_is_bot BOOLEAN, 
	is_browser_bot BOOLEAN, 
	_timeout_expiration_time FLOAT, 
	_timeout_page_index INTEGER, 
	_waitpage_is_connected BOOLEAN, 
	_waitpage_tab_hidden BOOLEAN, 
	_gbat_page_index INTEGER, 
	_gbat_grouped BOOLEAN, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE, 
	CHECK (visited IN (0, 1)), 
	CHECK (is_on_wait_page IN (0, 1)), 
	CHECK (_is_bot IN (0, 1)), 
	CHECK (is_browser_bot IN (0, 1)), 
	CHECK (_waitpage_is_connected IN (0, 1)), 
	CHECK (_waitpage_tab_hidden IN (0, 1)), 
	CHECK (_gbat_grouped IN (0, 1))
);
INSERT INTO "otree_participant" VALUES(1,'gAR9lC4=
',1,NULL,1,'0','','2027-01-04 15:26:45.340013',NULL,NULL,13,'[]','1ufon6l7','roayp8g8',1,1799076407,1799076407,0,'Result','payment',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(2,'gAR9lC4=
',1,NULL,2,'1.00','','2027-01-04 15:26:45.268851',NULL,NULL,14,'[]','iqf7olyl','roayp8g8',1,1799076406,1799076406,0,'Questionnaire','payment',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(3,'gAR9lC4=
',1,NULL,3,'1.00','','2027-01-04 15:26:45.288201',NULL,NULL,13,'[]','abcrgdwd','roayp8g8',1,1799076406,1799076406,0,'Result','payment',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(4,'gAR9lC4=
',1,NULL,4,'0','',NULL,NULL,NULL,0,'[]','bltfmdk9','roayp8g8',0,NULL,NULL,0,NULL,NULL,NULL,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(5,'gAR9lC4=
',1,NULL,5,'1.50','','2027-01-04 15:26:45.243533',NULL,NULL,15,'[]','21pdeo4g','roayp8g8',1,1799076407,1799076407,0,'Payment','payment',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(6,'gAR9lC4=
',1,NULL,6,'0','','2027-01-04 15:26:45.360574',NULL,NULL,4,'[]','snga5v9w','roayp8g8',1,1799076407,1799076407,0,'Lobby','intro',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(7,'gAR9lC4=
',1,NULL,7,'0','','2027-01-04 15:26:45.324885',NULL,NULL,9,'[]','gwlf4y5i','roayp8g8',1,1799076407,1799076407,0,'Forecast','market',3,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(8,'gAR9lC4=
',1,NULL,8,'0','','2027-01-04 15:26:45.308339',NULL,NULL,10,'[]','ajmuzz8t','roayp8g8',1,1799076407,1799076407,0,'Wait','market',3,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(9,'gAR9lC4=
',1,NULL,9,'0','','2027-01-04 15:26:45.380401',NULL,NULL,3,'[]','sgm1x1kd','roayp8g8',1,1799076407,1799076407,0,'Quiz','intro',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(10,'gAR9lC4=
',1,NULL,10,'0','',NULL,NULL,NULL,16,'[]','39nei827','roayp8g8',1,1799076406,NULL,0,'Forecast','market',4,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(11,'gAR9lC4=
',1,NULL,11,'0','',NULL,NULL,NULL,10,'[]','1q759b4l','roayp8g8',1,1799076407,NULL,0,'Wait','market',3,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(12,'gAR9lC4=
',1,NULL,12,'0','',NULL,NULL,NULL,4,'[]','4huxakyl','roayp8g8',1,1799076405,NULL,0,'Lobby','intro',1,NULL,15,0,0,NULL,NULL,0,0,NULL,NULL);
CREATE TABLE otree_participantvarsfromrest (
	id INTEGER NOT NULL, 
	participant_label VARCHAR(255), 
	room_name VARCHAR(255), 
	_json_data TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE otree_roomtosession (
	id INTEGER NOT NULL, 
	room_name VARCHAR(255), 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	UNIQUE (room_name), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_session (
	id INTEGER NOT NULL, 
	_vars TEXT, 
	config TEXT, 
	label VARCHAR, 
	code VARCHAR(16) NOT NULL, 
	"mturk_HITId" VARCHAR(300), 
	"mturk_HITGroupId" VARCHAR(300), 
	is_mturk BOOLEAN, 
	mturk_use_sandbox BOOLEAN, 
	mturk_expiration FLOAT, 
	mturk_qual_id VARCHAR(50), 
	archived BOOLEAN, 
	comment TEXT, 
	_anonymous_code VARCHAR(20) NOT NULL, 
	is_demo BOOLEAN, 
	_admin_report_app_names TEXT, 
	_admin_report_num_rounds VARCHAR(255), 
	num_participants INTEGER, 
	_created INTEGER, 
	PRIMARY KEY (id), 
	CHECK (is_mturk IN (0, 1)), 
	CHECK (mturk_use_sandbox IN (0, 1)), 
	CHECK (archived IN (0, 1)), 
	CHECK (is_demo IN (0, 1))
);
INSERT INTO "otree_session" VALUES(1,'gAR9lC4=
','gASV9wAAAAAAAAB9lCiMFW51bV9kZW1vX3BhcnRpY2lwYW50c5RLBowRcGFydGljaXBhdGlvbl9mZWWUjA5vdHJlZS5jdXJyZW5jeZSMEVJlYWxXb3JsZEN1cnJlbmN5lJOUjAQ1LjAwlIWUUpSMHXJlYWxfd29ybGRfY3VycmVuY3lfcGVyX3BvaW50lEc/8AAAAAAAAIwEbmFtZZSMBXN0dWR5lIwMZGlzcGxheV9uYW1llIwRTWFya2V0IGV4cGVyaW1lbnSUjAxhcHBfc2VxdWVuY2WUXZQojAVpbnRyb5SMBm1hcmtldJSMB3BheW1lbnSUZYwDZG9jlIwAlHUu
','','roayp8g8',NULL,NULL,0,1,NULL,'',0,NULL,'pikobohi',0,'market','4',12,1.7990764050368874073e+09);
CREATE TABLE otree_taskqueuemessage (
	id INTEGER NOT NULL, 
	method VARCHAR(50), 
	kwargs_json TEXT, 
	epoch_time INTEGER, 
	PRIMARY KEY (id)
);
CREATE TABLE payment_group (
	id INTEGER NOT NULL, 
	id_in_subsession INTEGER, 
	round_number INTEGER, 
	subsession_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES payment_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "payment_group" VALUES(1,1,1,1,1);
CREATE TABLE payment_player (
	id INTEGER NOT NULL, 
	id_in_group INTEGER, 
	_payoff TEXT, 
	round_number INTEGER, 
	_role VARCHAR NOT NULL, 
	strategy TEXT, 
	models_guess INTEGER, 
	age INTEGER, 
	gender VARCHAR(10000), 
	field_of_study VARCHAR(10000), 
	experiments_before VARCHAR(10000), 
	comments TEXT, 
	subsession_id INTEGER, 
	group_id INTEGER, 
	participant_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES payment_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(group_id) REFERENCES payment_group (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "payment_player" VALUES(1,1,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,1,1);
INSERT INTO "payment_player" VALUES(2,2,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,2,1);
INSERT INTO "payment_player" VALUES(3,3,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,3,1);
INSERT INTO "payment_player" VALUES(4,4,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,4,1);
INSERT INTO "payment_player" VALUES(5,5,'0',1,'','=Folgte dem Trend, größtenteils.',NULL,23,'Female',NULL,NULL,'',1,1,5,1);
INSERT INTO "payment_player" VALUES(6,6,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,6,1);
INSERT INTO "payment_player" VALUES(7,7,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,7,1);
INSERT INTO "payment_player" VALUES(8,8,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,8,1);
INSERT INTO "payment_player" VALUES(9,9,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,9,1);
INSERT INTO "payment_player" VALUES(10,10,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,10,1);
INSERT INTO "payment_player" VALUES(11,11,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,11,1);
INSERT INTO "payment_player" VALUES(12,12,'0',1,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,12,1);
CREATE TABLE payment_subsession (
	id INTEGER NOT NULL, 
	round_number INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "payment_subsession" VALUES(1,1,1);
CREATE UNIQUE INDEX ix_otree_session_code ON otree_session (code);
CREATE INDEX ix_otree_session__anonymous_code ON otree_session (_anonymous_code);
CREATE INDEX ix_otree_session_archived ON otree_session (archived);
CREATE INDEX ix_otree_participant__index_in_pages ON otree_participant (_index_in_pages);
CREATE INDEX ix_otree_participant_visited ON otree_participant (visited);
CREATE UNIQUE INDEX ix_otree_participant_code ON otree_participant (code);
CREATE INDEX ix_market_subsession_round_number ON market_subsession (round_number);
CREATE INDEX ix_market_run_session_id ON market_run (session_id);
CREATE INDEX ix_intro_subsession_round_number ON intro_subsession (round_number);
CREATE INDEX ix_payment_subsession_round_number ON payment_subsession (round_number);
CREATE INDEX ix_market_group_id_in_subsession ON market_group (id_in_subsession);
CREATE INDEX ix_market_group_round_number ON market_group (round_number);
CREATE INDEX market_group_history ON market_group (market, round_number);
CREATE INDEX ix_market_market_run_id ON market_market (run_id);
CREATE INDEX ix_intro_group_round_number ON intro_group (round_number);
CREATE INDEX ix_intro_group_id_in_subsession ON intro_group (id_in_subsession);
CREATE INDEX ix_payment_group_round_number ON payment_group (round_number);
CREATE INDEX ix_payment_group_id_in_subsession ON payment_group (id_in_subsession);
CREATE INDEX ix_market_player_round_number ON market_player (round_number);
CREATE INDEX market_player_history ON market_player (participant_id, round_number);
CREATE INDEX ix_market_player_id_in_group ON market_player (id_in_group);
CREATE INDEX market_player_group ON market_player (group_id);
CREATE INDEX market_player_status ON market_player (status);
CREATE INDEX ix_market_seat_participant_id ON market_seat (participant_id);
CREATE INDEX ix_market_seat_market_id ON market_seat (market_id);
CREATE INDEX ix_intro_player_round_number ON intro_player (round_number);
CREATE INDEX ix_intro_player_id_in_group ON intro_player (id_in_group);
CREATE INDEX ix_payment_player_id_in_group ON payment_player (id_in_group);
CREATE INDEX ix_payment_player_round_number ON payment_player (round_number);
CREATE INDEX ix_market_call_run_id ON market_call (run_id);
CREATE INDEX ix_market_call_seat_id ON market_call (seat_id);
COMMIT;
PRAGMA user_version = 0;
