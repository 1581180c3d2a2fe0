<?xml version="1.0" encoding="UTF-8"?>

<Body>
	<Title>事故</Title>
	<Content>
		<Paragraph>
			<Sentence>
				<Event eid="e1">两车
					<Denoter did="d1" type="action">相撞</Denoter>
				</Event>。
			</Sentence>
		</Paragraph>
	</Content>
</Body>
